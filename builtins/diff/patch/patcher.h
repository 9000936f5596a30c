// Applying a patch to the file that it names. There is no terminal, so each question gets its default answer.
#pragma once

#include "builtins/diff/patch/target.h"
#include "runtime/process/process.h"

namespace fuelsh::patch {

struct Settings {
  std::optional<std::string_view> target;
  std::optional<std::string_view> output;
  std::optional<std::string_view> reject_path;
  std::optional<std::string_view> backup_prefix;
  std::optional<std::string_view> backup_suffix;
  Index strip = -1;  // all but the last component
  Index fuzz = 2;
  bool reverse = false;
  bool forward = false;
  bool force = false;
  bool batch = false;
  bool silent = false;
  bool verbose = false;
  bool dry_run = false;
  bool backup = false;
  bool backup_on_mismatch = true;
  bool remove_empty = false;
  bool loose_blanks = false;
};

class Patcher {
 public:
  Patcher(Process& process, const Settings& settings) : process_(process), settings_(settings) {}

  // Whether every hunk applied. Errors of the file system set the process's status.
  bool apply(FilePatch& patch);
  void introduce(const FilePatch& patch, bool first);
  void say(std::string_view text);

 private:
  enum class Answer : uint8_t { Reverse, Proceed, Skip };
  struct Outcome {
    size_t failures = 0;
    bool skipped = false;
    bool mismatched = false;
    String rejects;
  };

  String stripped(std::string_view path) const;
  String choose_file(const FilePatch& patch);
  void explain_missing_file(const FilePatch& patch);
  Answer ask_to_reverse(std::string_view reason);
  Answer check_existence(const FilePatch& patch, std::string_view path, const Result<Bytes>& contents);
  Index place(FilePatch& patch, size_t number, const Target& target, Index& fuzz, Outcome& outcome);
  void apply_hunks(FilePatch& patch, Target& target, Outcome& outcome);
  void report_failures(const FilePatch& patch, std::string_view path, const Outcome& outcome);
  void save(std::string_view path, const Bytes& contents, bool accumulate);
  void back_up(std::string_view path, const Bytes& original);
  void remove(std::string_view path);
  void show_preamble(const FilePatch& patch);
  void note(std::string_view text);

  Process& process_;
  const Settings& settings_;
  StringMap<bool> written_;
  bool may_reverse_ = false;
};

}  // namespace fuelsh::patch
