cold_api_sources += files(
  'analysis.cpp',
  'analysis_json.cpp',
  'builtin_rules.cpp',
  'given_options.cpp',
  'program_folders.cpp',
  'tool_programs.cpp',
  'utility_rules.cpp',
)
cli_sources += files(
  '../cli/baseline.cpp',
  '../cli/bench_report.cpp',
)
