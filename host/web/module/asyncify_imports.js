// A library for Emscripten's linker, which wants every import defined. The Asyncify pass then replaces these four.
/* global addToLibrary */
addToLibrary({ start_unwind() {}, stop_unwind() {}, start_rewind() {}, stop_rewind() {} });
