builtins_sources += files(
  'bc/bc.cpp',
  'bc/compiler.cpp',
  'bc/lexer.cpp',
  'bc/library.cpp',
  'bc/vm.cpp',
  'expr.cpp',
  'natural.cpp',
  'number.cpp',
)
