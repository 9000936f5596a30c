test_sources += files('commands_test.cpp', 'loopback_server.cpp', 'policy_test.cpp', 'running_test.cpp', 'waiting_test.cpp')
