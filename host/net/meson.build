cold_api_sources += files('allowlist.cpp', 'gateway.cpp')
if host_machine.system() == 'emscripten'
  cold_api_sources += files('courier_deferred.cpp')
else
  cold_api_sources += files('courier_threads.cpp', 'curl_transport.cpp')
  # Only its header: it is loaded at the first request.
  api_dependencies += dependency('libcurl').partial_dependency(compile_args: true, includes: true)
endif
