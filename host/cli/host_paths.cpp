// Which of the host's files a path in the sandbox stands for, and coverage that is written in those terms.
#include <unistd.h>

#include <filesystem>

#include "host/cli/arguments.h"
#include "host/cli/host_io.h"

namespace fuelsh::cli {
namespace {

namespace fs = std::filesystem;

std::optional<std::string> moved_between(const fs::path& from, const fs::path& to, const std::string& path) {
  const fs::path inside = fs::path(path).lexically_relative(from.lexically_normal());
  if (inside.empty() || *inside.begin() == "..") return std::nullopt;
  return (to / inside).lexically_normal();
}

bool host_file_holds(const std::string& path, std::string_view text) {
  std::error_code error;
  if (!fs::is_regular_file(path, error) || fs::file_size(path, error) != text.size() || access(path.c_str(), R_OK) != 0)
    return false;
  const OwnedFile file(open_to_read(path));
  std::string held;
  while (held.size() <= text.size() && read_more(file.fd, held, path)) {
  }
  return held == text;
}

void write_whole_file(const std::string& path, std::string_view text) {
  const OwnedFile file(open_to_write(path));
  write_fully(file.fd, text, path);
  confirm_written(file.fd, path);
}

}  // namespace

std::optional<std::string> CommandLine::in_sandbox(const std::string& host_path) const {
  for (auto mount = mounted.rbegin(); mount != mounted.rend(); ++mount) {
    if (auto path = moved_between(fs::absolute(mount->first), mount->second, host_path)) return path;
  }
  return std::nullopt;
}

std::optional<std::string> CommandLine::on_host(const std::string& path, std::string_view text) const {
  for (const auto& [host_folder, folder] : mounted) {
    auto host_path = moved_between(folder, fs::absolute(host_folder), path);
    if (host_path && host_file_holds(*host_path, text)) return host_path;
  }
  return std::nullopt;
}

// genhtml reads the sources from the host, so those that were only in the sandbox are copied out.
void write_coverage(const CommandLine& command, const Coverage& coverage, const std::string& own_path) {
  const fs::path copies = fs::absolute(command.lcov_path + ".sources");
  Coverage placed;
  for (const auto& [path, file] : coverage.files) {
    std::optional<std::string> host_path = path == own_path ? fs::absolute(command.run.name).lexically_normal().string()
                                                            : command.on_host(path, file.source);
    if (!host_path) {
      fs::path copy = copies / fs::path(path).lexically_normal().relative_path();
      std::error_code error;
      fs::create_directories(copy.parent_path(), error);
      // A script may have made a file where a folder was, or a name that the host or the format cannot hold.
      if (error || path.find_first_of("\r\n") != std::string::npos || copy.filename().string().size() > 200)
        copy = copies / ("(" + std::to_string(placed.files.size()) + ")");
      write_whole_file(host_path.emplace(copy), file.source);
    }
    for (const auto& [line, hits] : file.hits) placed.files[*host_path].hits[line] += hits;
  }
  write_whole_file(command.lcov_path, placed.lcov());
}

}  // namespace fuelsh::cli
