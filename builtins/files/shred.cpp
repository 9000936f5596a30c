#include <algorithm>

#include "builtins/files/dialogue.h"
#include "builtins/files/facts.h"
#include "builtins/support/option_rows.h"
#include "builtins/support/sizes.h"

namespace fuelsh {
namespace {

using namespace files;

enum class ShredRemoval : uint8_t { Unlink, Wipe, WipeAndSync };

struct ShredOptions {
  bool force = false;
  uint64_t passes = 3;
  std::optional<uint64_t> size;
  std::optional<ShredRemoval> removal;
  OptionValue source;
  bool exact = false;
  bool zero = false;
  bool verbose = false;
};

bool set_shred_passes(ShredOptions& options, Process& process, std::string_view text) {
  options.passes = parse_unsigned(text).value_or(UINT64_MAX);
  if (options.passes > INT64_MAX) process.fail("invalid number of passes: {}", curly(process, text));
  return process.status() == 0;
}

bool set_shred_size(ShredOptions& options, Process& process, std::string_view text) {
  options.size = parse_c_unsigned(text);
  if (!options.size) options.size = parse_size(text);
  if (!options.size) process.fail("invalid file size: {}", curly(process, text));
  return options.size.has_value();
}

bool set_shred_removal(ShredOptions& options, Process& process, std::string_view how) {
  return choose_into(options.removal.emplace(), process, "--remove", how.data() == nullptr ? "wipesync" : how,
                     {"unlink", "wipe", "wipesync"});
}

bool set_shred_source(ShredOptions& options, Process& process, std::string_view path) {
  return set_once(process, options.source, path, "random sources");
}

constexpr Option<ShredOptions> kShredOptions[] = {
    {'n', "iterations", set_shred_passes, "N", "write random bytes N times, not 3"},
    {'s', "size", set_shred_size, "SIZE", "write this many bytes"},
    {'x', "exact", &ShredOptions::exact, "do not round the size up to a whole block"},
    {'z', "zero", &ShredOptions::zero, "write zeros at the end"},
    {'u', "", set_to<&ShredOptions::removal, ShredRemoval::WipeAndSync>, "then empty the file and remove it"},
    {0, "remove", set_shred_removal, "[HOW]", "the same; with unlink, do not rename it first"},
    {0, "random-source", set_shred_source, "FILE", "take the random bytes from FILE"},
    {'v', "verbose", &ShredOptions::verbose, "name each step"},
    {'f', "force", &ShredOptions::force, "make a file writable if it is not"},
};

class Shredder {
 public:
  Shredder(Process& process, const ShredOptions& options, Reader noise)
      : process_(process), options_(options), noise_(std::move(noise)) {}

  void shred(std::string_view path) {
    Result<Ref<Stream>> file = process_.open(path == "-" ? "/dev/fd/1" : path, {.write = true});
    if (file.error() == Errno::AccessDenied && options_.force && !failed(process_.files.set_mode(path, 0200)))
      file = process_.open(path, {.write = true});
    if (!file) {
      process_.fail("{}: failed to open for writing: {}", path, describe(file.error()));
      return;
    }
    const Stat stat = (*file)->stat();
    if (stat.type == FileType::Fifo || (*file)->is_terminal()) {
      process_.fail("{}: invalid file type", path);
      return;
    }
    const uint64_t size = options_.size.value_or(options_.exact ? stat.size : disk_usage(stat));
    const uint64_t passes = size == 0 ? 0 : options_.passes + (options_.zero ? 1 : 0);
    for (uint64_t pass = 0; pass < passes; ++pass) {
      const bool random = pass < options_.passes;
      if (options_.verbose)
        process_.warn("{}: pass {}/{} ({})...", path, pass + 1, passes, random ? "random" : "000000");
      if (!overwrite(**file, path, size, random)) return;
    }
    if (!options_.removal) return;
    (*file)->truncate(0);
    if (path != "-") remove(path);
  }

 private:
  bool overwrite(Stream& file, std::string_view path, uint64_t size, bool random) {
    charge(price::kFileOperation);
    Errno error = file.seek(0, Whence::Start).error();
    while (size > 0 && !failed(error)) {
      const auto wanted = static_cast<size_t>(std::min<uint64_t>(size, Stream::kChunk));
      const Bytes part = random ? noise_.chunk(wanted) : Bytes(String(wanted, '\0'));
      if (part.empty()) {
        process_.fail("{}: end of file", curly(process_, options_.source.value_or("")));
        return false;
      }
      error = file.write(part);
      size -= part.size();
    }
    if (failed(error)) process_.fail("{}: error writing: {}", path, describe(error));
    return !failed(error);
  }

  // Through ever shorter names, so that the directory keeps no trace of the real one.
  void remove(std::string_view path) {
    if (options_.verbose) process_.warn("{}: removing", path);
    String current(path);
    const std::string_view directory = path.substr(0, path.size() - base_name(path).size());
    for (size_t length = options_.removal == ShredRemoval::Unlink ? 0 : base_name(path).size(); length > 0; --length) {
      for (const char last : std::string_view("0123456789abcdefghijklmnopqrstuvwxyz")) {
        String next = String(directory).append(length - 1, '0').append(1, last);
        if (process_.files.lstat(next)) continue;
        if (failed(process_.files.rename(current, next))) break;
        if (options_.verbose) process_.warn("{}: renamed to {}", current, next);
        current = std::move(next);
        break;
      }
    }
    if (const Errno error = process_.files.unlink(current); failed(error))
      process_.fail("{}: failed to remove: {}", path, describe(error));
    else if (options_.verbose) process_.warn("{}: removed", path);
  }

  Process& process_;
  const ShredOptions& options_;
  Reader noise_;
};

Status run_shred(Process& process, const ShredOptions& options, Operands paths) {
  if (paths.empty()) return usage_error(process, "missing file operand");
  const std::string_view source = options.source.value_or("/dev/urandom");
  Result<Reader> noise = process.open_reader(source);
  if (!noise) return process.report(source, noise.error());
  Shredder shredder(process, options, std::move(*noise));
  for (const std::string_view path : paths) shredder.shred(path);
  return process.status();
}

}  // namespace

extern constexpr Utility kShred =
    utility<run_shred, kShredOptions>("shred", "FILE...", "overwrite files with random bytes, and perhaps remove them");

}  // namespace fuelsh
