builtins_sources += files('toml_reader.cpp', 'toml_writer.cpp', 'yaml_reader.cpp', 'yaml_writer.cpp', 'yq.cpp')
