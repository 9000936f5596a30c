public_headers = declare_dependency(include_directories: 'include')

api_library = static_library(
  'api',
  files(
    'api/host_folder.cpp',
    'api/running_script.cpp',
    'api/sandbox.cpp',
    'api/world.cpp',
  ),
  dependencies: [public_headers, vm, builtins],
)
api = declare_dependency(link_with: api_library, dependencies: [public_headers, vm, builtins, dependency('threads')])

cli_library = static_library(
  'cli',
  files(
    'cli/arguments.cpp',
    'cli/batch.cpp',
    'cli/host_io.cpp',
    'cli/inventory.cpp',
    'cli/job.cpp',
    'cli/json.cpp',
    'cli/limits.cpp',
    'cli/line_editor.cpp',
    'cli/repl.cpp',
    'cli/script.cpp',
    'cli/streaming.cpp',
  ),
  # libedit is loaded at the first prompt, so only its header is needed here.
  dependencies: [api, dependency('libedit').partial_dependency(includes: true)],
)
cli = declare_dependency(link_with: cli_library, dependencies: api)
