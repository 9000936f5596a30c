project(
  'fuelsh',
  'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.1',
  default_options: [
    'cpp_std=gnu++20',
    'debug=false',
    'optimization=2',
    'b_ndebug=true',
    'warning_level=2',
    # Reading the same headers and making the same templates for each file would be most of the build.
    'unity=on',
    'unity_size=16',
  ],
)

cxx = meson.get_compiler('cpp')
sanitizers = get_option('b_sanitize')
web = host_machine.system() == 'emscripten'
system_heap = sanitizers != 'none' or web

add_project_arguments(
  '-DFUELSH_VERSION="' + meson.project_version() + '"',
  cxx.get_supported_arguments(
    '-Wno-missing-field-initializers',
    '-Wno-missing-designated-field-initializers',
    '-fvisibility=hidden',
    '-ffunction-sections',
    '-fdata-sections',
    '-fcf-protection=none',
    # A Value is written a word at a time; reading it back as one vector would stall.
    '-fno-tree-slp-vectorize',
    # It takes each file of a unity build for a header.
    '-Wno-subobject-linkage',
  ),
  system_heap ? ['-DFUELSH_SYSTEM_HEAP'] : [],
  sanitizers.contains('address') ? ['-DFUELSH_ASAN'] : [],
  sanitizers.contains('thread') ? ['-DFUELSH_TSAN'] : [],
  language: 'cpp',
)
if not web
  add_project_link_arguments(cxx.get_supported_link_arguments('-fuse-ld=mold', '-Wl,--gc-sections'), language: 'cpp')
endif

# GCC stops inlining once a large unit has grown by so many percent, and files that are compiled together are large.
hot_args = cxx.get_id() == 'gcc' ? ['--param=large-unit-insns=60000', '--param=inline-unit-growth=60'] : []
# For code that no run spends its time in, which then compiles in half the time.
cold_options = get_option('optimization') == '2' ? ['optimization=1'] : []

root = declare_dependency(include_directories: '.')

subdir('libraries')
subdir('runtime')
subdir('frontend')
subdir('compiler')
subdir('vm')
subdir('builtins')
subdir('host')
# A wheel holds only the Python package, and the web build only its module.
if get_option('python') or web
  subdir_done()
endif

# Loading libstdc++, or relocating our own tables, would take longer than most scripts do. Keeping start-up
# code together, and cold code apart, saves a tenth of a start in page faults.
fuelsh = executable(
  'fuelsh',
  'host/cli/main.cpp',
  system_heap ? [] : ['host/cli/lazy_libm.cpp'],
  dependencies: cli,
  override_options: ['unity=off'],
  link_args: system_heap ? [] : ['-static-libstdc++', '-static-libgcc', '-no-pie', '-Wl,-z,keep-text-section-prefix'],
  install: true,
)

subdir('tests')
subdir('bench')
