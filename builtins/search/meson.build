builtins_sources += files(
  'decompressor.cpp',
  'file_types.cpp',
  'grep.cpp',
  'grep_printer.cpp',
  'ignore_rules.cpp',
  'line_search.cpp',
  'pattern_list.cpp',
  'rg.cpp',
  'rg_files.cpp',
  'rg_json.cpp',
  'rg_printer.cpp',
  'rg_statistics.cpp',
)
