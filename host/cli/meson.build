cli_sources += files(
  'analyze.cpp',
  'arguments.cpp',
  'batch.cpp',
  'bench.cpp',
  'host_io.cpp',
  'inventory.cpp',
  'line_editor.cpp',
  'line_end_hint.cpp',
  'profile.cpp',
  'repl.cpp',
  'script.cpp',
  'streaming.cpp',
)
