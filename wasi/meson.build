if web
  wasi_sources = files('absent.cpp')
else
  wasi_sources = files(
    'address_space.cpp',
    'descriptor_calls.cpp',
    'guest_thread.cpp',
    'linear_memory.cpp',
    'linux_calls.cpp',
    'loading.cpp',
    'open_files.cpp',
    'pack.cpp',
    'packed_files.cpp',
    'path_calls.cpp',
    'preview1.cpp',
    'process_calls.cpp',
    'program.cpp',
    'record_locks.cpp',
    'shared_mappings.cpp',
    'signal_actions.cpp',
    'signal_calls.cpp',
    'socket_calls.cpp',
    'system_calls.cpp',
    'waiting_calls.cpp',
  )
endif

# A guest's time goes into its own code.
wasi_library = static_library('wasi', wasi_sources, override_options: cold_options, dependencies: runtime)
wasi = declare_dependency(link_with: wasi_library, dependencies: runtime)
