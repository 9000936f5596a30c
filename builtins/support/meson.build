builtins_sources += files(
  'civil.cpp',
  'date_tokens.cpp',
  'flags.cpp',
  'format_time.cpp',
  'parse_date.cpp',
  'time_zone.cpp',
  'sizes.cpp',
  'utility.cpp',
  'zone_database.cpp',
)
