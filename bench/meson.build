benchmark_dependencies = [api, dependency('benchmark', required: false, disabler: true)]
benchmark_cases = static_library('cases', 'cases.cpp', dependencies: benchmark_dependencies, build_by_default: false)

executable('benchmarks', link_whole: benchmark_cases, dependencies: benchmark_dependencies, build_by_default: false)

executable('crowd', 'crowd.cpp', dependencies: api, build_by_default: false)

# Its own dispatch loop is linked in place of the library's, to show what counting fuel costs.
executable(
  'benchmarks_unmetered',
  '../vm/dispatch.cpp',
  cpp_args: ['-DFUELSH_UNMETERED_DISPATCH', '-Wno-unused'],
  link_whole: benchmark_cases,
  dependencies: benchmark_dependencies,
  build_by_default: false,
)
