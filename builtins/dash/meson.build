builtins_sources += files(
  'flow.cpp',
  'getopts.cpp',
  'lookup.cpp',
  'output.cpp',
  'process.cpp',
  'program.cpp',
  'set.cpp',
  'signals.cpp',
  'test.cpp',
  'variables.cpp',
)
