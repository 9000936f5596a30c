cold_api_sources += files(
  'changes.cpp',
  'description.cpp',
  'edit_file.cpp',
  'file_source.cpp',
  'file_view.cpp',
  'patch.cpp',
  'tar_export.cpp',
)
