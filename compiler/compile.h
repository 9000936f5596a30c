#pragma once

#include "compiler/bytecode.h"
#include "frontend/scanner.h"

namespace fuelsh {

struct CompileOptions {
  // Without it, the code is the plainest that will do and no cache is used. Only the time differs.
  bool optimise = true;
  bool defer_bodies = false;  // leave out the code of most functions, for the VM to compile if they are called
  bool already_read = false;  // the text has been paid for
  size_t least_bytes = 1;     // of Grammar::FirstLines
  BytecodePointer ready;      // used if it is what would come out
};

// Compiles `source`, or finds it in this thread's cache; the current meter pays the same either way. A syntax error
// becomes an instruction, so that the commands before it still run. `fuel_room` is what the run may still spend.
// With Grammar::FirstLines there must be no NUL in the source.
BytecodePointer compile(std::string_view source, Grammar grammar, const ParseState& state, int64_t fuel_room,
                        const CompileOptions& options = {});

// Whether compiling its source again would give the same.
bool serves(const Bytecode& program, Grammar grammar, const ParseState& state);
inline int64_t price_of_reading(size_t bytes) {
  return price::kProgram + (static_cast<int64_t>(bytes) * price::kSource.per_64_bytes >> Rate::kShift);
}
// For finding it in a cache. Of a long source it takes only samples.
uint64_t hash_of_source(std::string_view source);
// Charges what `compile` does.
void pay_for_compiling(const Bytecode& program, bool already_read);

// Empties this thread's cache. No result depends on it.
void clear_program_cache();

// A definition's text as `declare -f` prints it, and a command's as BASH_COMMAND holds it.
String reprint_function(std::string_view name, std::string_view definition);
String reprint_command(std::string_view source);
// What `bash --pretty-print` and `bash -D` write for a script. Nothing if it has a syntax error.
std::optional<String> reprint_script(std::string_view source, const ParseState& state);
std::optional<String> list_locale_strings(std::string_view source, const ParseState& state);

}  // namespace fuelsh
