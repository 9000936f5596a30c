# The C API, and the shared library that offers it beside the C++ one.
in_browser = host_machine.system() == 'emscripten'
c_sources = files(
  'agents.cpp',
  'boundary.cpp',
  'commands.cpp',
  'files.cpp',
  'hooks.cpp',
  'http.cpp',
  'linux.cpp',
  'options.cpp',
  'outcome.cpp',
  'paused.cpp',
  'reports.cpp',
  'sandbox.cpp',
  'variables.cpp',
)
if not in_browser
  c_sources += files('batch.cpp')
endif

c_library = static_library('c_api', c_sources, dependencies: [root, public_headers])
api = declare_dependency(link_with: c_library, dependencies: api)
if in_browser
  subdir_done()
endif

exports = configure_file(input: 'exports.map.in', output: 'exports.map', configuration: {'VERSION': meson.project_version()})
# It is never unloaded, since threads keep caches whose destructors are in it.
libfuelsh = shared_library(
  'fuelsh',
  link_whole: [c_library, api_libraries],
  dependencies: [api_dependencies, shared_libraries],
  link_args: [
    '-Wl,--version-script=' + meson.current_build_dir() / 'exports.map',
    '-Wl,-Bsymbolic-functions',
    '-Wl,-z,nodelete',
  ],
  link_depends: exports,
  version: meson.project_version(),
  install: true,
)
alias_target('library', libfuelsh)
install_man('../../docs/fuelsh.1')
install_subdir('../include/fuelsh', install_dir: get_option('includedir'))
import('pkgconfig').generate(
  name: 'fuelsh',
  description: 'bash as a metered virtual machine',
  libraries: ['-L${libdir}', '-lfuelsh'],
)

cmake_values = {'VERSION': meson.project_version(), 'LIBDIR': get_option('libdir'), 'INCLUDEDIR': get_option('includedir')}
import('cmake').configure_package_config_file(name: 'fuelsh', input: 'config.cmake.in', configuration: cmake_values)
configure_file(
  input: 'version.cmake.in',
  output: 'fuelshConfigVersion.cmake',
  configuration: cmake_values,
  install_dir: get_option('libdir') / 'cmake/fuelsh',
)
