# Each family adds its sources, and the libraries that it needs.
builtins_sources = files('commands.cpp')
builtins_dependencies = [runtime]
foreach family : ['support', 'archive', 'awk', 'bytes', 'data', 'diff', 'files', 'jq', 'math', 'search', 'sed', 'shell', 'system', 'text']
  subdir(family)
endforeach

builtins_library = static_library('builtins', builtins_sources, dependencies: builtins_dependencies)
builtins = declare_dependency(link_with: builtins_library, dependencies: builtins_dependencies)
