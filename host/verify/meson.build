cli_sources += files('file_listing.cpp', 'real_machine.cpp', 'verdict.cpp', 'verify.cpp')
