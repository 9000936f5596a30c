cold_sources += files('packs.cpp')
