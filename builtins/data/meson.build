builtins_sources += files('toml_reader.cpp', 'toml_writer.cpp', 'yaml_reader.cpp', 'yaml_writer.cpp', 'yq.cpp')
builtins_dependencies += dependency('yaml-0.1', static: true)
