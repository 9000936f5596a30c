test_sources += files(
  'bundle_test.cpp',
  'command_test.cpp',
  'expectation_test.cpp',
  'host_test.cpp',
  'isolate_test.cpp',
  'jobs_test.cpp',
  'resume_test.cpp',
  'setup_test.cpp',
  'verify_test.cpp',
)
