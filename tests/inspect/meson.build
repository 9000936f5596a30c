test_sources += files(
  'analysis_test.cpp',
  'bench_test.cpp',
  'disassembly_test.cpp',
  'soundness_test.cpp',
)
