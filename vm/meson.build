# Apart from the rest, so that a benchmark can link another in its place.
dispatch_library = static_library('dispatch', 'dispatch.cpp', cpp_args: hot_args, dependencies: compiler)
vm_library = static_library(
  'vm',
  files(
    'calls.cpp',
    'computed.cpp',
    'dash.cpp',
    'job_control.cpp',
    'loader.cpp',
    'evaluate.cpp',
    'ops_arithmetic.cpp',
    'ops_fields.cpp',
    'ops_local.cpp',
    'ops_numbered.cpp',
    'ops_parameters.cpp',
    'ops_redirect.cpp',
    'ops_strings.cpp',
    'ops_subshells.cpp',
    'ops_tests.cpp',
    'plain_eval.cpp',
    'scripts.cpp',
    'startup.cpp',
    'tracer.cpp',
    'trap_runner.cpp',
    'traps.cpp',
    'unit.cpp',
    'unwind.cpp',
    'whereabouts.cpp',
  ),
  cpp_args: hot_args,
  dependencies: [compiler],
)
hot_libraries += [vm_library, dispatch_library]
vm = declare_dependency(link_with: [vm_library, dispatch_library], dependencies: [compiler])
