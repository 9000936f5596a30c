# Only the command has worker processes, since a library must not fork its host.
cli_sources += files(
  'confinement.cpp',
  'job_feed.cpp',
  'process_pool.cpp',
  'readable_files.cpp',
  'system_calls.cpp',
  'worker_process.cpp',
)
