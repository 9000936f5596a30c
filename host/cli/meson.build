cli_sources += files(
  'analyze.cpp',
  'arguments.cpp',
  'batch.cpp',
  'bench.cpp',
  'host_io.cpp',
  'host_paths.cpp',
  'inventory.cpp',
  'line_editor.cpp',
  'line_end_hint.cpp',
  'profile.cpp',
  'repl.cpp',
  'script.cpp',
  'serve.cpp',
  'streaming.cpp',
)

if not web and not get_option('python')
  install_data('completions/fuelsh.bash', rename: 'fuelsh', install_dir: get_option('datadir') / 'bash-completion/completions')
  install_data('completions/fuelsh.zsh', rename: '_fuelsh', install_dir: get_option('datadir') / 'zsh/site-functions')
  install_data('completions/fuelsh.fish', install_dir: get_option('datadir') / 'fish/vendor_completions.d')
endif
