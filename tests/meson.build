spec_library = static_library('spec', 'spec/spec_case.cpp', dependencies: root)
spec = declare_dependency(link_with: spec_library, dependencies: api)

spec_runner = executable('spec_runner', 'spec/runner.cpp', dependencies: spec)
test('spec cases', spec_runner, args: [meson.project_source_root() / 'spec_cases'], timeout: 300)
