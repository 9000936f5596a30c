test_sources += files('processes_test.cpp', 'runaway_test.cpp')
