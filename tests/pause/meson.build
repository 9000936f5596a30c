test_sources += files('checkpoint_test.cpp', 'format_test.cpp', 'lines_test.cpp', 'tenants_test.cpp')
