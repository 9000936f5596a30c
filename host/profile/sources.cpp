#include "host/profile/sources.h"

#include <algorithm>

#include "vm/vm.h"

namespace fuelsh {
namespace {

// A script can write and run files without end, and this memory is the host's.
constexpr size_t kMostSourceFiles = 4096;
constexpr size_t kMostSourceBytes = 64 << 20;
constexpr size_t kMostVersions = 16;  // under one name

}  // namespace

std::string absolute_path(std::string_view directory, std::string_view path) {
  const Unmetered unmetered;
  return std::string(normalize_path(path.starts_with('/') ? String(path) : join_path(directory, path)));
}

Sources::Sources(const Scheduler& scheduler, std::string_view name, std::string_view script)
    : scheduler_(scheduler), own_name_(name) {
  files_.push_back({"", ScriptLines(script)});
}

std::optional<size_t> Sources::file_of(const Frame& frame) {
  const Origin& origin = frame.origin;
  if (frame.is_fragment || (!origin.label.empty() && origin.label != "-c")) return std::nullopt;
  const Text name(origin.file);
  const BytecodePointer& program = frame.unit.program;
  const bool starts_file = is_at_the_top(frame) && origin.line_base == 0 && program->grammar == Grammar::Script;
  if (const auto known = found_.find(program.get()); known != found_.end() && !starts_file &&
                                                     known->second.line_base == origin.line_base &&
                                                     known->second.name == name.view())
    return known->second.file;
  const bool is_own = starts_file && (name.empty() || name.view() == own_name_) && files_[0].lines.owns(*program, 0);
  const std::optional<size_t> file = is_own ? 0 : starts_file ? add(name, program->source) : search(frame, name);
  if (found_.size() == kMostSourceFiles) found_.clear();
  if (file) found_[program.get()] = {program, origin.line_base, std::string(name), *file};
  return file;
}

std::optional<size_t> Sources::search(const Frame& frame, std::string_view name) {
  const auto owns = [&](size_t file) { return files_[file].lines.owns(*frame.unit.program, frame.origin.line_base); };
  if (const auto named = by_name_.find(name); named != by_name_.end()) {
    const auto found = std::find_if(named->second.rbegin(), named->second.rend(), owns);
    if (found != named->second.rend()) return *found;
  }
  return owns(0) ? std::optional<size_t>(0) : std::nullopt;
}

std::optional<size_t> Sources::add(std::string_view name, std::string_view text) {
  const Vm* shell = Vm::running_in(scheduler_);
  if (name.empty() || name.starts_with("/dev/") || shell == nullptr) return std::nullopt;
  std::string path = absolute_path(Text(shell->state.directory), name);
  const auto is_same = [&](const File& file) { return file.path == path && file.lines.source() == text; };
  const auto index = static_cast<size_t>(std::ranges::find_if(files_, is_same) - files_.begin());
  if (by_name_.size() == kMostSourceFiles && !by_name_.contains(name)) return std::nullopt;
  if (index == files_.size()) {
    if (index == kMostSourceFiles || bytes_ + text.size() > kMostSourceBytes) return std::nullopt;
    bytes_ += text.size();
    files_.push_back({std::move(path), ScriptLines(text)});
  }
  std::vector<size_t>& versions = by_name_[std::string(name)];
  std::erase(versions, index);
  if (versions.size() == kMostVersions) versions.erase(versions.begin());
  versions.push_back(index);
  return index;
}

}  // namespace fuelsh
