if web
  library_headers = declare_dependency(compile_args: ['-isystem', get_option('web_libraries') / 'include'])
  static_libraries = declare_dependency(link_args: get_option('web_libraries') / 'libraries.a')
  subdir_done()
endif

# The libraries that fuelsh links. The command takes their archives where the system has them, since loading them would
# take longer than most scripts do. The shared library takes the shared ones, since few archives are position-independent.
static_libraries = [dependency('threads'), dependency('dl')]
shared_libraries = static_libraries
library_headers = []
foreach name : ['libpcre2-8', 'libutf8proc', 'zlib', 'liblzma', 'libzstd', 'libmd', 'yaml-0.1']
  static_libraries += dependency(name, static: true)
  shared_libraries += dependency(name)
  library_headers += dependency(name).partial_dependency(compile_args: true, includes: true)
endforeach
# Not every system describes these to pkg-config.
foreach name : ['bz2', 'boost_context']
  archive = cxx.find_library(name, static: true, required: false)
  static_libraries += archive.found() ? archive : cxx.find_library(name)
  shared_libraries += cxx.find_library(name)
endforeach
if release
  static_libraries += dependency('mimalloc')
  shared_libraries += dependency('mimalloc')
endif

# These two are compiled in from their headers.
library_headers += dependency('fmt').partial_dependency(includes: true)
library_headers += dependency('libxxhash').partial_dependency(includes: true)
