#include "host/cli/baseline.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "host/api/json_fields.h"
#include "host/cli/host_io.h"
#include "runtime/base/text.h"

namespace fuelsh::cli {
namespace {

constexpr std::string_view kBaselineFormat = "fuelsh-bench";
constexpr uint64_t kFormatVersion = 1;
constexpr size_t kLargestFile = 16 << 20;

// Stops a little past the largest size.
std::string read_start(const std::string& path) {
  const int fd = open_to_read(path);
  std::string text;
  while (text.size() <= kLargestFile && read_more(fd, text, path)) {
  }
  close(fd);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

Baseline parse(std::string_view text) {
  if (text.size() > kLargestFile) throw Error("it is larger than " + std::to_string(kLargestFile >> 20) + " MiB");
  if (trim_space(text).empty()) throw Error("it is empty");
  try {
    JsonReader whole(text);
    whole.skip();
    whole.expect_end();
  } catch (const Error& error) {
    throw Error(std::string("it is not valid JSON: ") + error.what());
  }
  JsonReader reader(text);
  const JsonFields file(reader);
  if (file.text("format") != kBaselineFormat) throw Error("its \"format\" is not " + std::string(kBaselineFormat));
  if (const uint64_t format_version = file.count("version"); format_version != kFormatVersion) {
    throw Error("its format has version " + std::to_string(format_version) + ", and this fuelsh reads version " +
                std::to_string(kFormatVersion));
  }
  Baseline baseline;
  JsonReader scripts = file["scripts"];
  if (scripts.peek() != '[') throw Error("\"scripts\" is not a list");
  scripts.array([&] {
    const JsonFields script(scripts);
    const std::string name = script.text("name");
    const std::string output = script.has("stdout_xxh3") ? script.text("stdout_xxh3") : "";
    if (!baseline.emplace(name, Cost{script.count("fuel"), script.count("peak_memory"), output}).second)
      throw Error(name + " is there twice");
  });
  if (const uint64_t prices = file.count("fuel_version"); prices != static_cast<uint64_t>(fuel_version())) {
    throw Error("it was measured with the prices of fuel version " + std::to_string(prices) +
                ", and these are version " + std::to_string(fuel_version()) + "; make it again with --save");
  }
  return baseline;
}

std::string baseline_text(const Baseline& baseline) {
  std::string text = "{\n  \"format\": \"" + std::string(kBaselineFormat) +
                     "\",\n  \"version\": " + std::to_string(kFormatVersion) +
                     ",\n  \"fuel_version\": " + std::to_string(fuel_version()) + ",\n  \"scripts\": [";
  for (const auto& [name, cost] : baseline) {
    text += text.ends_with('[') ? "\n" : ",\n";
    append_json_string(text += "    {\"name\": ", name);
    text += ", \"fuel\": " + std::to_string(cost.fuel) + ", \"peak_memory\": " + std::to_string(cost.peak_memory);
    if (!cost.output.empty()) append_json_string(text += ", \"stdout_xxh3\": ", cost.output);
    text += '}';
  }
  return text + "\n  ]\n}\n";
}

}  // namespace

Baseline read_baseline(const std::string& path) {
  const std::string text = read_start(path);
  try {
    return parse(text);
  } catch (const Error& error) {
    throw Error("cannot use the baseline " + path + ": " + error.what());
  }
}

void require_replaceable(const std::string& path) {
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0) return;
  if (S_ISREG(status.st_mode) && (status.st_size == 0 || read_start(path).find(kBaselineFormat) != kNowhere)) return;
  throw Error("--save: " + path + " is not a baseline, and is left as it is");
}

void write_baseline(const std::string& path, const Baseline& baseline) {
  const std::unique_ptr<char, decltype(&std::free)> resolved(realpath(path.c_str(), nullptr), &std::free);
  const std::string target = resolved ? resolved.get() : path;  // a link stays one
  const std::string draft = target + '.' + std::to_string(getpid()) + ".tmp";
  const auto require = [&](bool done) {
    if (!done) throw Error("cannot write " + path + ": " + std::strerror(errno));
  };
  const int fd = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  require(fd >= 0);
  try {
    if (struct stat old = {}; stat(target.c_str(), &old) == 0) require(fchmod(fd, old.st_mode & 0777) == 0);
    write_fully(fd, baseline_text(baseline), path);
    require(fsync(fd) == 0 && std::rename(draft.c_str(), target.c_str()) == 0);
  } catch (const Error&) {
    close(fd);
    unlink(draft.c_str());
    throw;
  }
  close(fd);
}

}  // namespace fuelsh::cli
