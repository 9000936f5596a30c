test_sources += files('c_api_test.cpp', 'manual_test.cpp', 'paused_test.cpp')

# A sanitized library cannot be loaded by the plain programs that these build.
if not system_heap
  test_sources += files('install_test.cpp')
endif
