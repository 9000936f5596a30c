// Whether a source may take the place of a file that exists. Each refusal here is a slip that would lose data:
//
//     mv */notes.txt all/     # the second would replace the first
//     cp -b f~ f              # the backup of f would replace the source
//     mv link target          # the file would be replaced by a link to itself
#pragma once

#include "builtins/files/copy_options.h"

namespace fuelsh::files {

struct Transfer {
  std::string_view source;
  const Stat& from;
  std::string_view destination;
  bool is_operand = true;  // and not something found below one
};

// A usage error if -b and -n were both given.
bool backup_suits_overwrite(Process& process, const CopyOptions& options);

class Replacer {
 public:
  enum class Verdict : uint8_t { Proceed, Skip, UpToDate, Refused };

  Replacer(Process& process, const CopyOptions& options) : process_(process), options_(options), placed_(options) {}

  // Judges the destination, which is `to`, and backs it up if the options say so. Reports a refusal.
  Verdict make_way(const Transfer& transfer, const Stat& to, String& backup);
  PlacedFiles& placed() { return placed_; }

 private:
  String question(std::string_view destination, const Stat& to) const;
  Verdict judge_identity(const Transfer& transfer, const Stat& to) const;
  bool types_agree(const Transfer& transfer, const Stat& to) const;
  bool backup_is_source(const Transfer& transfer) const;

  Process& process_;
  const CopyOptions& options_;
  PlacedFiles placed_;
};

}  // namespace fuelsh::files
