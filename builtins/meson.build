# Each family adds its sources.
builtins_sources = files('commands.cpp')
foreach family : ['support', 'archive', 'awk', 'bytes', 'data', 'diff', 'files', 'jq', 'math', 'net', 'search', 'sed', 'shell', 'system', 'text']
  subdir(family)
endforeach

builtins_library = static_library('builtins', builtins_sources, dependencies: runtime, cpp_pch: '../precompiled/builtins.h')
builtins = declare_dependency(link_with: builtins_library, dependencies: runtime)
