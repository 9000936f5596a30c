# The WebAssembly module. host/web/toolchain configures this build.
exports = custom_target(
  'exports',
  input: [c_library, api_libraries],
  output: 'exports.txt',
  command: [files('module/exports'), '@INPUT@'],
  capture: true,
)

# Linked at -O1, since anything more would inline the functions that Asyncify must tell apart.
linked = executable(
  'linked',
  'module/read_float.cpp',
  name_suffix: 'mjs',
  dependencies: api,
  link_args: [
    '-O1',
    '--no-entry',
    '-Wno-version-check',
    '--profiling-funcs',
    '-sEXPORTED_FUNCTIONS=@' + exports.full_path(),
    '-sEXPORTED_RUNTIME_METHODS=addFunction,removeFunction,wasmMemory,HEAPU8',
    '-sINCOMING_MODULE_JS_API=instantiateWasm,wasmBinary,locateFile',
    '-sENVIRONMENT=web,worker',
    '-sFILESYSTEM=0',
    '-sPRINTF_LONG_DOUBLE',
    '-sAUTO_NATIVE_LIBRARIES=0',
    '--js-library=' + meson.current_source_dir() / 'module/asyncify_imports.js',
    '-sDYNAMIC_EXECUTION=0',
    '-sALLOW_TABLE_GROWTH',
    '-sALLOW_MEMORY_GROWTH',
    '-sMAXIMUM_MEMORY=2GB',
    '-sSTACK_SIZE=1MB',
    '-Wl,--stack-first',
  ],
  link_depends: exports,
)

custom_target(
  'module',
  input: linked,
  output: ['fuelsh.mjs', 'fuelsh.wasm'],
  command: [files('module/finish'), get_option('wasm_opt'), '@INPUT@', '@OUTPUT@'],
  depend_files: 'module/never_pause.txt',
  build_by_default: true,
)
