builtins_sources += files(
  'editor.cpp',
  'escapes.cpp',
  'parser.cpp',
  'rewrite.cpp',
  'sed.cpp',
  'streams.cpp',
)
