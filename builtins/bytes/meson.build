builtins_sources += files(
  'base_encoding.cpp',
  'blake2b.cpp',
  'byte_source.cpp',
  'checksum.cpp',
  'digest.cpp',
  'dump_format.cpp',
  'hexdump.cpp',
  'od.cpp',
  'xxd.cpp',
)
