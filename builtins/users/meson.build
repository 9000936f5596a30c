cold_sources += files(
  'account_database.cpp',
  'groupadd.cpp',
  'passwd.cpp',
  'privilege.cpp',
  'su.cpp',
  'sudo.cpp',
  'sudoers.cpp',
  'sudoers_parser.cpp',
  'useradd.cpp',
  'userdel.cpp',
  'usermod.cpp',
)
