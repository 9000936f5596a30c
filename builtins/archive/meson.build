builtins_sources += files('codec.cpp', 'quick_deflate.cpp', 'tar_format.cpp')
cold_sources += files(
  'compress.cpp',
  'compressed_stream.cpp',
  'extraction.cpp',
  'tar.cpp',
  'tar_job.cpp',
  'tar_read.cpp',
  'tar_write.cpp',
  'unzip.cpp',
  'zip.cpp',
  'zip_format.cpp',
  'zstd.cpp',
  'zstd_codec.cpp',
)
