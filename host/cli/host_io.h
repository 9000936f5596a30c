// The command's own files. Each call retries when interrupted, and throws Error naming the file.
#pragma once

#include <string>
#include <string_view>

namespace fuelsh::cli {

int open_to_read(const std::string& path);
int open_to_write(const std::string& path);
// Appends what one read gives; false at the end.
bool read_more(int fd, std::string& into, std::string_view name);
void write_fully(int fd, std::string_view bytes, std::string_view name);

}  // namespace fuelsh::cli
