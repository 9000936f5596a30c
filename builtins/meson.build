# Each family lists its sources, and is compiled apart from the others, so that they may use the same private names.
families = []
foreach family : ['support', 'archive', 'awk', 'bytes', 'data', 'diff', 'files', 'git', 'jq', 'math', 'net', 'search', 'sed', 'shell', 'system', 'text']
  builtins_sources = []
  subdir(family)
  families += static_library(family, builtins_sources, dependencies: runtime)
endforeach

builtins_library = static_library('builtins', 'commands.cpp', dependencies: runtime)
builtins = declare_dependency(link_with: [builtins_library, families], dependencies: runtime)
