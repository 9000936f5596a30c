api_sources += files(
  'job.cpp',
  'limits.cpp',
)
