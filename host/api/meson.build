api_sources += files(
  'embedding.cpp',
  'file_access.cpp',
  'fork.cpp',
  'host_folder.cpp',
  'json.cpp',
  'run.cpp',
  'running_script.cpp',
  'sandbox.cpp',
  'variables.cpp',
  'world.cpp',
)
