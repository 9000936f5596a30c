public_headers = declare_dependency(include_directories: 'include')

# Link-time optimisation is done once, into one object, and not again for each command, library and wheel. Coming first
# in each link, it leaves nothing to be taken from the libraries that it was made of. GCC 12 crashes if it has to
# divide such an object into partitions, and each file has had its warnings already.
optimised_core = []
if get_option('profile') == 'use'
  core_object = custom_target(
    'core',
    input: hot_libraries,
    output: 'core.o',
    command: [
      cxx.cmd_array(), '-r', '-nostdlib', '-flinker-output=nolto-rel', '-ffunction-sections',
      '-fdata-sections', hot_args, '-flto-partition=one', '-w', '-o', '@OUTPUT@', '-Wl,--whole-archive', '@INPUT@',
    ],
  )
  optimised_core = declare_dependency(link_with: static_library('core', core_object, override_options: ['unity=off']))
endif

# Each part adds its sources to the library or to the command, and the headers that they need.
api_sources = []
cold_api_sources = []
api_dependencies = [public_headers, optimised_core, vm, builtins]
cli_sources = []
foreach part : ['api', 'agents', 'batch', 'inspect', 'profile', 'pause', 'net', 'isolate', 'serve', 'verify', 'debug', 'cli']
  subdir(part)
endforeach

api_libraries = [
  static_library('api', api_sources, cpp_args: profile_args, dependencies: api_dependencies),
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
