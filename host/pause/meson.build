cold_api_sources += files(
  'checkpoint.cpp',
  'deferral.cpp',
  'event.cpp',
  'inspection.cpp',
  'journal.cpp',
  'journaled_mounts.cpp',
  'line_stepper.cpp',
  'resume.cpp',
  'stowed_stack.cpp',
)
