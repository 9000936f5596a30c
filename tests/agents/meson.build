test_sources += files('file_source_test.cpp', 'served_session_test.cpp', 'session_test.cpp')
