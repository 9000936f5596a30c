compiler_library = static_library(
  'compiler',
  files(
    'compile.cpp',
    'disassemble.cpp',
    'emitter.cpp',
    'lower_arithmetic.cpp',
    'lower_commands.cpp',
  'lower_dash.cpp',
    'lower_expansions.cpp',
    'lower_numbered.cpp',
    'lower_simple.cpp',
    'lower_words.cpp',
    'lowering.cpp',
    'syntax_prices.cpp',
    'bytecode.cpp',
  ),
  cpp_args: hot_args,
  dependencies: [frontend],
)
hot_libraries += compiler_library
compiler = declare_dependency(link_with: compiler_library, dependencies: [frontend])
