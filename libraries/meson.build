if web
  library_headers = declare_dependency(compile_args: ['-isystem', get_option('web_libraries') / 'include'])
  static_libraries = declare_dependency(link_args: get_option('web_libraries') / 'libraries.a')
  subdir_done()
endif

# The libraries that fuelsh links. The command takes their archives, since loading them would take longer than most
# scripts do. The shared library takes the shared ones, since Debian's archives are not position-independent.
static_libraries = [dependency('threads')]
shared_libraries = [dependency('threads')]
library_headers = []
foreach name : ['libpcre2-8', 'libutf8proc', 'zlib', 'liblzma', 'libmd', 'yaml-0.1']
  static_libraries += dependency(name, static: true)
  shared_libraries += dependency(name)
  library_headers += dependency(name).partial_dependency(compile_args: true, includes: true)
endforeach
static_libraries += [cxx.find_library('bz2', static: true), dependency('boost', modules: ['context'], static: true)]
shared_libraries += [cxx.find_library('bz2'), dependency('boost', modules: ['context'])]

# These two are compiled in from their headers.
library_headers += dependency('fmt').partial_dependency(includes: true)
library_headers += dependency('libxxhash').partial_dependency(includes: true)
if not system_heap
  # Only its header: heap.cpp loads it.
  library_headers += dependency('mimalloc', method: 'cmake', modules: ['mimalloc']).partial_dependency(compile_args: true, includes: true)
endif
