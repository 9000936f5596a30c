api_sources += files(
  'aftermath.cpp',
  'expectation.cpp',
  'expected_json.cpp',
  'expected_text.cpp',
  'file_reports.cpp',
  'fixture.cpp',
  'job.cpp',
  'job_format.cpp',
  'limits.cpp',
  'prepared_shell.cpp',
  'result_json.cpp',
)

# These need threads or files, which the WebAssembly build lacks.
if host_machine.system() != 'emscripten'
  api_sources += files(
    'batch.cpp',
    'bundle.cpp',
    'cores.cpp',
    'host_files.cpp',
    'job_stream.cpp',
    'likeness.cpp',
    'result_queue.cpp',
    'script_folder.cpp',
    'text_input.cpp',
    'workers.cpp',
  )
endif

cli_sources += files(
  '../cli/batch_checkpoint.cpp',
  '../cli/batch_comparison.cpp',
  '../cli/batch_output.cpp',
  '../cli/batch_progress.cpp',
  '../cli/batch_tally.cpp',
)
