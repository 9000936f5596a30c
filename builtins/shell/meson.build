builtins_sources += files(
  'bash.cpp',
  'echo.cpp',
  'flow.cpp',
)
