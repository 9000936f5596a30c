#include <algorithm>

#include "builtins/support/option_rows.h"
#include "builtins/text/common.h"
#include "runtime/base/unicode.h"

namespace fuelsh {
namespace {

// False if the line is not text in this locale.
bool write_reversed(Process& process, std::string_view line) {
  charge_bytes(line.size(), price::kByteLoop);
  Writer& out = process.out();
  char* const start = out.reserve(line.size());
  char* const end = start + line.size();
  if (is_ascii(line)) {
    std::reverse_copy(line.begin(), line.end(), start);
  } else {
    owe(3 * price::kItem + current_meter->fuel_for(line.size(), price::kHeavy));
    if (!process.utf8()) return false;
    for (size_t at = 0; at < line.size();) {
      const Character character = decode_utf8(line.substr(at));
      if (!character.valid()) return false;
      line.copy(end - at - character.length, character.length, at);
      at += character.length;
    }
  }
  out.commit(end);
  return true;
}

struct RevOptions {};

constexpr Option<RevOptions> kRevOptions[] = {help_row<RevOptions>(), version_row<RevOptions>()};

Status run_rev(Process& process, const RevOptions& /*options*/, Operands paths) {
  for (const std::string_view path : or_standard_input(paths)) {
    Result<Reader> input = process.open_reader(path);
    if (!input) {
      process.fail("cannot open {}: {}", path, describe(input.error()));
      continue;
    }
    std::string_view line;
    for (uint64_t done = 0; !failed(process.out().error()) && input->line(line); ++done) {
      if (!write_reversed(process, line)) {
        process.fail("{}: {}: Invalid or incomplete multibyte or wide character", paths.empty() ? "stdin" : path, done);
        break;
      }
      if (input->terminated()) process.out().put('\n');
    }
    check_input(process, *input, path);
  }
  return process.status();
}

}  // namespace

extern constexpr Utility kRev = utility<run_rev, kRevOptions>("rev", "[FILE]...", "reverse the characters of each line",
                                                              {.compatible = kUtilLinux});

}  // namespace fuelsh
