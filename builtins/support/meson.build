builtins_sources += files(
  'civil.cpp',
  'date_tokens.cpp',
  'directive.cpp',
  'extended.cpp',
  'file_mode.cpp',
  'flags.cpp',
  'float_digits.cpp',
  'format_time.cpp',
  'old_forms.cpp',
  'parse_date.cpp',
  'quoting.cpp',
  'sizes.cpp',
  'time_zone.cpp',
  'utility.cpp',
  'version_order.cpp',
  'walk.cpp',
  'wording.cpp',
  'zone_database.cpp',
)
if web or release
  builtins_sources += files('carried_zones/zone_files.cpp')
  cold_sources += custom_target(
    'zones',
    input: 'carried_zones/table.py',
    output: 'zone_table.cpp',
    command: ['python3', '@INPUT@'],
    depend_files: '/usr/share/zoneinfo/tzdata.zi',
    capture: true,
  )
else
  builtins_sources += files('zone_files.cpp')
endif
