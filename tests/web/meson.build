# The native side of snapshot.test.mjs.
executable('native_snapshot', 'native_snapshot.cpp', dependencies: api, build_by_default: false)
