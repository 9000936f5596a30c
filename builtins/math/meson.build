builtins_sources += files()
