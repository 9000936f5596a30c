public_headers = declare_dependency(include_directories: 'include')

# Each part adds its sources to the library or to the command, and the headers that they need.
api_sources = []
cold_api_sources = []
api_dependencies = [public_headers, vm, builtins]
cli_sources = []
foreach part : ['api', 'batch', 'inspect', 'profile', 'net', 'isolate', 'cli']
  subdir(part)
endforeach

api_libraries = [
  static_library('api', api_sources, dependencies: api_dependencies),
  static_library('api_cold', cold_api_sources, override_options: cold_options, dependencies: api_dependencies),
]
subdir('python')
if get_option('python')
  subdir_done()
endif

api = declare_dependency(link_with: api_libraries, dependencies: [api_dependencies, static_libraries])

if web
  subdir('c')
  subdir('web')
  subdir_done()
endif

# These are loaded on first use, so only their headers are needed here.
cli_library = static_library(
  'cli',
  cli_sources,
  override_options: cold_options,
  dependencies: [
    api,
    dependency('libedit').partial_dependency(includes: true),
    dependency('libseccomp').partial_dependency(includes: true),
  ],
)
cli = declare_dependency(link_with: cli_library, dependencies: api)

subdir('c')
