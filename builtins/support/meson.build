builtins_sources += files(
  'flags.cpp',
  'utility.cpp',
)
