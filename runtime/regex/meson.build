regex_sources = files(
  'backtracker.cpp',
  'byte_class.cpp',
  'char_set.cpp',
  'dfa.cpp',
  'export.cpp',
  'literal.cpp',
  'literal_set.cpp',
  'lockstep.cpp',
  'perl_characters.cpp',
  'perl_checks.cpp',
  'perl_parser.cpp',
  'posix_parser.cpp',
  'program.cpp',
  'properties.cpp',
  'quick_matcher.cpp',
  'quick_plan.cpp',
  'regex.cpp',
  'start_filter.cpp',
  'tree_builder.cpp',
  'tree_regex.cpp',
  'word_filter.cpp',
)


# Only its header is used: the library is loaded when a large input first calls for it.
hyperscan = dependency('libhs', required: get_option('hyperscan'))
hyperscan_library = static_library(
  'hyperscan_loader',
  'hyperscan.cpp',
  cpp_args: hyperscan.found() ? ['-DFUELSH_HYPERSCAN'] : [],
  dependencies: [root, hyperscan.partial_dependency(compile_args: true)],
)
regex_dependencies = declare_dependency(link_with: hyperscan_library)
