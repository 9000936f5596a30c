vm_library = static_library(
  'vm',
  files(
    'calls.cpp',
    'computed.cpp',
    'dispatch.cpp',
    'engine.cpp',
    'ops_arithmetic.cpp',
    'ops_fields.cpp',
    'ops_parameters.cpp',
    'ops_redirect.cpp',
    'ops_strings.cpp',
    'ops_subshells.cpp',
    'ops_tests.cpp',
    'scripts.cpp',
    'startup.cpp',
    'traps.cpp',
    'unit.cpp',
    'unwind.cpp',
  ),
  dependencies: [compiler],
  cpp_pch: '../precompiled/vm.h',
)
vm = declare_dependency(link_with: vm_library, dependencies: [compiler])
