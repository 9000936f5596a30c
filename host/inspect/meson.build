api_sources += files(
  'analysis.cpp',
)
