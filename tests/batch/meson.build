test_sources += files(
  'command_test.cpp',
  'jobs_test.cpp',
)
