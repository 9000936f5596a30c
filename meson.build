project(
  'fuelsh',
  'cpp',
  version: '0.2.0',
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
release = get_option('release')
system_heap = sanitizers != 'none' or web

add_project_arguments(
  cxx.get_supported_arguments(
    '-Wno-missing-field-initializers',
    '-Wno-missing-designated-field-initializers',
    '-fvisibility=hidden',
    '-ffunction-sections',
    '-fdata-sections',
    '-fcf-protection=none',
    # A Value is written a word at a time; reading it back as one vector would stall.
    '-fno-tree-slp-vectorize',
    # The processor's own string instructions take longer to start than clearing a small object should.
    '-mstringop-strategy=libcall',
    # It takes each file of a unity build for a header.
    '-Wno-subobject-linkage',
  ),
  system_heap ? ['-DFUELSH_SYSTEM_HEAP'] : [],
  release ? ['-DFUELSH_LINKED_MIMALLOC'] : [],
  release and get_option('optimization') != '0' ? ['-D_FORTIFY_SOURCE=2'] : [],
  sanitizers.contains('address') ? ['-DFUELSH_ASAN'] : [],
  sanitizers.contains('thread') ? ['-DFUELSH_TSAN'] : [],
  language: 'cpp',
)
linker = web or release ? [] : cxx.get_supported_link_arguments('-fuse-ld=lld')
if not web
  add_project_link_arguments(linker, cxx.get_supported_link_arguments('-Wl,--gc-sections'), language: 'cpp')
endif

# GCC stops inlining once a large unit has grown by so many percent, and files that are compiled together are large.
hot_args = cxx.get_id() == 'gcc' ? ['--param=large-unit-insns=60000', '--param=inline-unit-growth=60'] : []
if cxx.get_id() == 'gcc' and get_option('optimization') == '2' and get_option('profile') == 'off'
  # With no profile to say which calls matter, more of them are inlined. That sets off GCC 12's false -Wrestrict.
  hot_args += ['-O3', '-fvect-cost-model=very-cheap', '-fno-peel-loops', '-fno-ipa-cp-clone', '-Wno-restrict']
  hot_args += ['--param=inline-unit-growth=120', '--param=max-inline-insns-auto=70', '--param=large-function-growth=300']
endif
# A trained release compiles the hot code twice: first to count what it does, and then by those counts. See packaging/dist.
profile_args = {
  'off': [],
  'generate': ['-fprofile-generate', '-fprofile-update=single', '-DFUELSH_TRAINING'],
  # What the training never ran is optimised as usual, and not for size.
  'use': ['-fprofile-use', '-fprofile-partial-training', '-fprofile-correction', '-Wno-missing-profile'],
}[get_option('profile')]
hot_args += profile_args + (get_option('profile') == 'use' ? ['-flto'] : [])
hot_args += get_option('profile') == 'off' ? [] : ['-DFUELSH_PROFILED']
hot_libraries = []
if get_option('profile') == 'generate'
  add_project_link_arguments('-fprofile-generate', language: 'cpp')
endif
# For code that no run spends its time in, which then compiles in half the time.
cold_options = get_option('optimization') == '2' ? ['optimization=1'] : []

root = declare_dependency(include_directories: '.')

subdir('libraries')
subdir('runtime')
subdir('frontend')
subdir('compiler')
subdir('vm')
subdir('wasi')
subdir('builtins')
subdir('host')
# A wheel holds only the Python package, and the web build only its module.
if get_option('python') or web
  subdir_done()
endif

# Loading libstdc++ or libm, or relocating our own tables, would take longer than most scripts do. Keeping start-up
# code together saves page faults (tools/start_order.py).
start_order = meson.current_source_dir() / 'host/cli/start_order.txt'
ordered = '-Wl,--no-warn-symbol-ordering,--symbol-ordering-file=' + start_order
# The page cache keeps what is written in larger pieces than what is mapped, and those are quicker to map at each start.
written_whole = '-Wl,--no-mmap-output-file'
start_sections = meson.current_source_dir() / 'host/cli/start_sections.ld'
start_args = []
foreach arg : system_heap ? [] : ['-static-libstdc++', '-static-libgcc', ordered, written_whole]
  start_args += cxx.has_multi_link_arguments(linker, arg) ? [arg] : []
endforeach
arranged = ordered in start_args and not get_option('b_pie')
# Off a 2 MiB boundary, or the kernel maps that much of the file at a touch, and every run looks so much larger.
start_args += arranged ? ['-Wl,--script=' + start_sections, '-Wl,--wrap=lzma_crc64', '-Wl,--image-base=0x210000'] : []
on_glibc = not system_heap and cxx.has_header('gnu/lib-names.h')
fuelsh = executable(
  'fuelsh',
  'host/cli/main.cpp',
  on_glibc ? ['host/cli/lazy_libm.cpp'] : [],
  arranged ? ['host/cli/late_crc64.cpp'] : [],
  arranged and on_glibc ? ['host/cli/early_malloc.cpp'] : [],
  cpp_args: get_option('profile') == 'generate' ? profile_args : [],  # its main differs then, so the counts would not fit
  dependencies: cli,
  override_options: ['unity=off'],
  link_args: start_args + (system_heap or get_option('b_pie') ? [] : ['-no-pie']),
  link_depends: [start_order, start_sections],
  install: true,
)

if release
  subdir('packaging')
endif
subdir('tests')
subdir('bench')
