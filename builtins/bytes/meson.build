builtins_sources += files(
  'byte_source.cpp',
  'od.cpp',
)
