# Each family lists its sources, and is compiled apart from the others, so that they may use the same private names.
families = []
hot_families = ['awk', 'jq', 'search', 'sed', 'shell', 'support', 'text']
foreach family : ['support', 'archive', 'awk', 'bytes', 'dash', 'data', 'diff', 'files', 'git', 'jq', 'math', 'net', 'packs', 'processes', 'search', 'sed', 'shell', 'system', 'text', 'users']
  builtins_sources = []
  cold_sources = []
  subdir(family)
  if builtins_sources.length() > 0
    args = family in hot_families ? hot_args : []
    families += static_library(family, builtins_sources, cpp_args: args, dependencies: runtime)
    hot_libraries += family in hot_families ? [families[-1]] : []
  endif
  if cold_sources.length() > 0
    families += static_library(family + '_cold', cold_sources, override_options: cold_options, dependencies: runtime)
  endif
endforeach

builtins_library = static_library('builtins', 'commands.cpp', dependencies: runtime)
builtins = declare_dependency(link_with: [builtins_library, families], dependencies: wasi)
