# What only a release has. packaging/dist configures this build.

# The archive's command. libstdc++ refers to parts of libpthread only weakly, so a static link must ask for them all.
executable(
  'standalone',
  '../host/cli/main.cpp',
  'standalone.cpp',
  dependencies: cli,
  link_args: [
    '-static-pie',
    '-Wl,--whole-archive,-lpthread,--no-whole-archive',
    '-Wl,--wrap=main,--wrap=dlopen,--wrap=dlerror,--wrap=getaddrinfo',
  ],
  override_options: ['unity=off'],
)

# Each is a folder such as PREFIX/include/python3.12, with pybind11 beside it.
foreach headers : meson.get_external_property('python_headers')
  shared_module(
    import('fs').name(headers),
    '../host/python/module.cpp',
    name_prefix: '',
    cpp_args: ['-isystem', headers, '-idirafter', headers / '..'],
    link_with: api_libraries,
    dependencies: [api_dependencies, static_libraries],
    link_args: ['-static-libstdc++', '-static-libgcc', '-Wl,--exclude-libs,ALL'],
    override_options: cold_options,
  )
endforeach
