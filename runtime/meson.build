subdir('regex')

runtime_dependencies = [root, regex_dependencies]
runtime_dependencies += dependency('boost', modules: ['context'], static: true)
runtime_dependencies += dependency('libutf8proc', static: true)
# These two are compiled in from their headers.
runtime_dependencies += dependency('fmt').partial_dependency(includes: true)
runtime_dependencies += dependency('libxxhash').partial_dependency(includes: true)
if not system_heap
  # Only its header: heap.cpp loads it.
  runtime_dependencies += dependency('mimalloc', method: 'cmake', modules: ['mimalloc']).partial_dependency(compile_args: true, includes: true)
endif

runtime_library = static_library(
  'runtime',
  regex_sources,
  files(
    'base/arena.cpp',
    'base/base64.cpp',
    'base/bytes.cpp',
    'base/escapes.cpp',
    'base/fiber.cpp',
    'base/format.cpp',
    'base/heap.cpp',
    'base/heap_model.cpp',
    'base/memory.cpp',
    'base/meter.cpp',
    'base/result.cpp',
    'base/slot_table.cpp',
    'base/text.cpp',
    'base/unicode.cpp',
    'base/value.cpp',
    'expand/extglob.cpp',
    'expand/fields.cpp',
    'expand/glob.cpp',
    'expand/operators.cpp',
    'expand/pattern.cpp',
    'io/descriptors.cpp',
    'io/file_stream.cpp',
    'io/pipe.cpp',
    'io/reader.cpp',
    'io/stream.cpp',
    'io/writer.cpp',
    'process/image.cpp',
    'process/machine.cpp',
    'process/process.cpp',
    'process/spawn.cpp',
    'state/arrays.cpp',
    'state/conditions.cpp',
    'state/listing.cpp',
    'state/names.cpp',
    'state/scopes.cpp',
    'state/shell.cpp',
    'state/variables.cpp',
    'task/scheduler.cpp',
    'task/signals.cpp',
    'vfs/files.cpp',
    'vfs/mounted.cpp',
    'vfs/paths.cpp',
    'vfs/tree.cpp',
  ),
  dependencies: runtime_dependencies,
)
runtime = declare_dependency(link_with: runtime_library, dependencies: runtime_dependencies)
