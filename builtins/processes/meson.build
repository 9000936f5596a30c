cold_sources += files(
  'free.cpp',
  'pgrep.cpp',
  'pidof.cpp',
  'ps.cpp',
  'ps_columns.cpp',
  'ps_options.cpp',
  'setsid.cpp',
  'uptime.cpp',
  'who.cpp',
)
