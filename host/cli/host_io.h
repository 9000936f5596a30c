// The command's own files. Each call retries when interrupted, and throws Error naming the file.
#pragma once

#include "host/batch/host_files.h"

namespace fuelsh::cli {

using fuelsh::open_to_read;
using fuelsh::read_more;
using fuelsh::write_fully;

int open_to_write(const std::string& path);
// Says on standard error why the command is ending.
void report_failure(const std::exception& error);
// Writes "fuelsh: note: TEXT" on standard error, if it can.
void note(std::string_view text);

}  // namespace fuelsh::cli
