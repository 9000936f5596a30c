builtins_sources += files(
  'cat.cpp',
)
