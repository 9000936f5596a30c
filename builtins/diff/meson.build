builtins_sources += files(
  'cmp.cpp',
  'columns.cpp',
  'compare.cpp',
  'diff.cpp',
  'hunks.cpp',
  'merged.cpp',
  'myers.cpp',
  'paths.cpp',
)
