cold_sources += files(
  'codec.cpp',
  'compress.cpp',
  'compressed_stream.cpp',
  'extraction.cpp',
  'tar.cpp',
  'tar_format.cpp',
  'tar_job.cpp',
  'tar_read.cpp',
  'tar_write.cpp',
  'unzip.cpp',
  'zip.cpp',
  'zip_format.cpp',
)
