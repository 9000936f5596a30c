# With -Dpython=true this is all that is built and installed. Otherwise `ninja python` builds it, where it can be.
for_wheel = get_option('python')
if (meson.is_cross_build() or release) and not for_wheel
  subdir_done()
endif
python = import('python').find_installation(required: for_wheel, pure: false)
if not python.found()
  subdir_done()
endif
python_headers = [
  python.dependency(required: for_wheel, include_type: 'system'),
  dependency('pybind11', required: for_wheel),
]
if not python_headers[0].found() or not python_headers[1].found()
  subdir_done()
endif

python_extension = python.extension_module(
  '_native',
  'module.cpp',
  link_with: api_libraries,
  dependencies: [api_dependencies, shared_libraries, python_headers],
  link_args: '-Wl,--exclude-libs,ALL',
  build_by_default: for_wheel,
  install: for_wheel,
  subdir: 'fuelsh',
)
alias_target('python', python_extension)

if for_wheel
  python.install_sources(
    'fuelsh/__init__.py',
    'fuelsh/_analysis.py',
    'fuelsh/_batch.py',
    'fuelsh/_callbacks.py',
    'fuelsh/_commands.py',
    'fuelsh/_failures.py',
    'fuelsh/_files.py',
    'fuelsh/_fixtures.py',
    'fuelsh/_http.py',
    'fuelsh/_image.py',
    'fuelsh/_native.pyi',
    'fuelsh/_options.py',
    'fuelsh/_pending.py',
    'fuelsh/_profile.py',
    'fuelsh/_result.py',
    'fuelsh/_run.py',
    'fuelsh/_sandbox.py',
    'fuelsh/_shards.py',
    'fuelsh/_sources.py',
    'fuelsh/_wakeups.py',
    'fuelsh/dask.py',
    'fuelsh/langchain.py',
    'fuelsh/openai_agents.py',
    'fuelsh/py.typed',
    'fuelsh/tool.py',
    subdir: 'fuelsh',
  )
endif
