cli_sources += files('adapter.cpp', 'debuggee.cpp', 'wire.cpp')
