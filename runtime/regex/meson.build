regex_sources = files(
  'backtracker.cpp',
  'char_set.cpp',
  'dfa.cpp',
  'literal.cpp',
  'pcre.cpp',
  'perl_regex.cpp',
  'program.cpp',
  'regex.cpp',
  'syntax.cpp',
  'tree_regex.cpp',
)
regex_dependencies = [dependency('libpcre2-8', static: true)]
