test_sources += files('attribution_test.cpp', 'views_test.cpp')
