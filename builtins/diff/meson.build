builtins_sources += files(
  'cmp.cpp',
  'columns.cpp',
  'compare.cpp',
  'diff.cpp',
  'hunks.cpp',
  'merged.cpp',
  'myers.cpp',
  'patch/parser.cpp',
  'patch/patch.cpp',
  'patch/patcher.cpp',
  'patch/target.cpp',
  'paths.cpp',
)
