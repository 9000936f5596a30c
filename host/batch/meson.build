api_sources += files(
  'job.cpp',
  'limits.cpp',
  'result_json.cpp',
)

# These need threads, which the WebAssembly build lacks.
if host_machine.system() != 'emscripten'
  api_sources += files(
    'batch.cpp',
    'result_queue.cpp',
    'workers.cpp',
  )
endif
