spec_library = static_library('spec', 'spec/spec_case.cpp', dependencies: api)
spec = declare_dependency(link_with: spec_library, dependencies: api)

spec_runner = executable('spec_runner', 'spec/runner.cpp', dependencies: spec)
test('spec cases', spec_runner, args: [meson.project_source_root() / 'spec_cases'], timeout: 300)
ordeals = static_library('ordeals', 'fuzz/ordeals.cpp', dependencies: api)
executable('soak', 'fuzz/soak.cpp', link_with: ordeals, dependencies: spec, build_by_default: false)

real_git = find_program('git', required: false, version: ['>=2.39', '<2.40'])
if real_git.found()
  test('git, against the real one', find_program('python3'),
       args: [files('../tools/git_differential.py'), fuelsh, '--count', '6', '--steps', '100'], timeout: 120)
endif

test_sources = files(
  'api_test.cpp',
  'embedding_test.cpp',
  'fork_test.cpp',
  'fuel_test.cpp',
  'bulk_text_test.cpp',
  'command_test.cpp',
  'fuzz/altered_checkpoint.cpp',
  'fuzz/altered_snapshot.cpp',
  'fuzz/targets.cpp',
  'host_shortage_test.cpp',
  'image_test.cpp',
  'limits_test.cpp',
  'git_mount_test.cpp',
  'git_test.cpp',
  'metering_test.cpp',
  'mount_test.cpp',
  'neighbours_test.cpp',
  'packs_test.cpp',
  'project_test.cpp',
  'regex_test.cpp',
  'runaway_test.cpp',
  'skimmer_test.cpp',
    'snapshot_test.cpp',
  'support.cpp',
  'users_test.cpp',
)

foreach part : ['agents', 'batch', 'c', 'inspect', 'net', 'pause', 'profile', 'web', 'linux']
  subdir(part)
endforeach

# Unoptimised, since compiling Catch2 takes far longer than running it.
catch2 = declare_dependency(
  compile_args: ['-DCATCH_CONFIG_FAST_COMPILE', '-DCATCH_CONFIG_DEFAULT_REPORTER="counting"'],
  dependencies: dependency('catch2', version: '<3', required: false, disabler: true),
)
test_main = static_library('test_main', 'main.cpp', dependencies: catch2, override_options: ['optimization=0'])
unit_tests = executable(
  'unit_tests',
  test_sources,
  link_whole: test_main,
  link_with: ordeals,
  dependencies: [spec, cli, catch2],
  override_options: ['optimization=0'],
)
test('unit tests', unit_tests, depends: [fuelsh, libfuelsh], workdir: meson.project_source_root(), timeout: 900)

if get_option('fuzz')
  executable('fuzzer', 'fuzz/altered_checkpoint.cpp', 'fuzz/altered_snapshot.cpp', 'fuzz/fuzzer.cpp', 'fuzz/targets.cpp',
             dependencies: cli, link_args: '-fsanitize=fuzzer')
endif
