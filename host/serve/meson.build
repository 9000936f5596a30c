cli_sources += files(
  'confined_table.cpp',
  'envelope.cpp',
  'line_channel.cpp',
  'mcp.cpp',
  'mcp_tools.cpp',
  'served_session.cpp',
  'server.cpp',
  'session_table.cpp',
)
