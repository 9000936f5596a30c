// -i inplace: what is printed while a file is read takes that file's place.
#pragma once

#include "runtime/process/process.h"

namespace fuelsh::awk {

class InPlace {
 public:
  // The variables by which a program controls this.
  static constexpr std::string_view kEnable = "inplace::enable";
  static constexpr std::string_view kSuffix = "inplace::suffix";
  static constexpr std::string_view kOldSuffix = "INPLACE_SUFFIX";

  explicit InPlace(Process& process) : process_(process) {}

  // Turns stdout, awk's and its commands', into a draft of the file. These two may throw Fatal.
  void begin(std::string_view path);
  void commit();
  // Leaves the file as it was.
  void abandon();

  String backup_suffix;

 private:
  Errno restore_output();

  Process& process_;
  String path_;
  String draft_;  // empty between files
  Ref<Stream> output_;
};

}  // namespace fuelsh::awk
