// The command's own files. Each call retries when interrupted, and throws Error naming the file.
#pragma once

#include "host/batch/host_input.h"

namespace fuelsh::cli {

using fuelsh::open_to_read;
using fuelsh::read_more;

int open_to_write(const std::string& path);
void write_fully(int fd, std::string_view bytes, std::string_view name);

}  // namespace fuelsh::cli
