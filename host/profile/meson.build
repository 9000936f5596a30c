cold_api_sources += files(
  'annotated_source.cpp',
  'call_tree.cpp',
  'coverage.cpp',
  'display.cpp',
  'flame_graph.cpp',
  'profile_json.cpp',
  'recorder.cpp',
  'script_lines.cpp',
  'sources.cpp',
)
