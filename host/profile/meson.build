api_sources += files('annotated_source.cpp', 'display.cpp', 'flame_graph.cpp', 'profile_json.cpp')
