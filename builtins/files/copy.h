// Copying files and trees, for cp, install, and mv between file systems.
#pragma once

#include "builtins/files/replacement.h"

namespace fuelsh::files {

class Copier {
 public:
  Copier(Process& process, const CopyOptions& options)
      : process_(process), files_(process.files), options_(options), replacer_(process, options) {}

  // False if anything was left out.
  bool copy(std::string_view source, std::string_view destination);
  void report_attribute(Errno error, std::string_view what, std::string_view destination);
  void copy_attributes(const Stat& from, std::string_view destination);

 private:
  using Verdict = Replacer::Verdict;

  FollowLinks follow() const;
  bool is_made_anew(const Stat& from) const;
  uint32_t first_mode(const Stat& from) const;
  bool is_repeated(const Transfer& transfer);
  bool enter_directory(const Transfer& transfer);
  void leave_directory(const Stat& from, std::string_view destination);
  Verdict clear_destination(const Transfer& transfer, String& backup);
  const String* earlier_copy(const Transfer& transfer);
  bool copy_file(const Transfer& transfer);
  bool create(const Transfer& transfer);
  bool make_link(const Transfer& transfer);
  bool link_to_copy(std::string_view copy, std::string_view destination);
  bool create_like(const Transfer& transfer);
  bool copy_contents(const Transfer& transfer);
  bool check(Errno error, std::string_view verb, std::string_view path);

  Process& process_;
  Files& files_;
  const CopyOptions& options_;
  Replacer replacer_;
  StringMap<bool> sources_;                // the operands so far, each with its destination
  StringMap<uint32_t> final_modes_;        // of new folders that their owner could not fill
  Map<InodeNumber, String> first_copies_;  // of files that may be met again
};

}  // namespace fuelsh::files
