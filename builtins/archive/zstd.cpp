// Unlike gzip and its kin, zstd keeps its input, and can name its output.
#include "builtins/archive/compressed_stream.h"
#include "builtins/archive/zstd_codec.h"
#include "builtins/support/option_rows.h"
#include "builtins/support/successor.h"
#include "builtins/support/utility.h"
#include "builtins/support/walk.h"

namespace fuelsh {
namespace {

enum class ZstdMode : uint8_t { Compress, Decompress, Test };

struct ZstdOptions {
  std::optional<ZstdMode> mode;
  OptionValue output;
  int level = 0;
  bool checksum = true;
  bool to_stdout = false;
  bool force = false;
  bool removes = false;
  bool recursive = false;
};

bool set_zstd_level(ZstdOptions& options, Process& /*process*/, std::string_view digits) {
  options.level = static_cast<int>(std::min<int64_t>(parse_integer(digits).value_or(0), kHighestZstdLevel));
  return true;
}

bool only_zstd_format(ZstdOptions& /*options*/, Process& process, std::string_view format) {
  return format == "zstd" || process.lack(formatted("--format={}", format)) == 0;
}

// clang-format off
constexpr Option<ZstdOptions> kZstdOptions[] = {
    help_row<ZstdOptions>(), version_row<ZstdOptions>(),
    {'z', "compress", set_to<&ZstdOptions::mode, ZstdMode::Compress>, "pack, under any name"},
    {'d', "decompress", set_to<&ZstdOptions::mode, ZstdMode::Decompress>, "unpack"},
    {0, "uncompress", set_to<&ZstdOptions::mode, ZstdMode::Decompress>, "the same"},
    {'t', "test", set_to<&ZstdOptions::mode, ZstdMode::Test>, "only check that the files are sound"},
    {'c', "stdout", &ZstdOptions::to_stdout, "write to stdout"},
    {'o', "", &ZstdOptions::output, "FILE", "write there"},
    {'f', "force", &ZstdOptions::force, "replace files; with -dc, pass other data through"},
    {'k', "keep", set_to<&ZstdOptions::removes, false>, "do not remove the input (the default)"},
    {0, "rm", &ZstdOptions::removes, "remove the input"},
    {'r', "", &ZstdOptions::recursive, "do the files inside folders"},
    {'#', "", set_zstd_level, "LEVEL", "how hard to try, up to 19 (3)"},
    {0, "fast", set_to<&ZstdOptions::level, 1>, "[N]", "-1"},
    {'C', "check", &ZstdOptions::checksum, "store a checksum (the default)"},
    {0, "no-check", set_to<&ZstdOptions::checksum, false>, "store none"},
    {0, "format", only_zstd_format, "FORMAT", "zstd"},
    {'q', "quiet", kNoEffect}, {'v', "verbose", kNoEffect}, {'T', "threads", kNoEffect, "N"},
    {0, "single-thread", kNoEffect}, {0, "ultra", kNoEffect}, {0, "long", kNoEffect, "[N]"}, {0, "adapt", kNoEffect},
    {0, "progress", kNoEffect}, {0, "no-progress", kNoEffect}, {0, "sparse", kNoEffect}, {0, "no-sparse", kNoEffect},
    {'M', "memory", kNoEffect, "SIZE"},
    {'l', "list", kLacking}, {'D', "", kLacking, "FILE"}, {'b', "", kLacking, "[LEVEL]"}, {0, "train", kLacking},
    {0, "patch-from", kLacking, "FILE"}, {0, "rsyncable", kLacking}, {0, "filelist", kLacking, "FILE"},
    {0, "output-dir-flat", kLacking, "DIR"}, {0, "output-dir-mirror", kLacking, "DIR"},
};
// clang-format on

class ZstdJob {
 public:
  ZstdJob(Process& process, const ZstdOptions& options)
      : process_(process), files_(process.files), options_(options), mode_(*options.mode) {}

  void operand(std::string_view path) {
    if (path == "-") return transfer(process_.in(), "/*stdin*\\", {.type = FileType::Fifo}, options_.output);
    if (!options_.recursive) return file(path);
    Vector<String> found;  // first, so that no output is taken for input
    for (TreeWalk walk(files_, path, FollowLinks::Operands); walk.next();) {
      if (walk.visit() == Visit::Error) process_.report(walk.path(), walk.error());
      else if (walk.visit() == Visit::File) found.emplace_back(walk.path());
    }
    for (const String& each : found) file(each);
  }

 private:
  // Empty if it cannot be told.
  String output_name(std::string_view path) const {
    if (mode_ == ZstdMode::Compress) return String(path).append(".zst");
    const std::string_view stem = path.substr(0, path.rfind('.'));
    const std::string_view suffix = path.substr(stem.size());
    return suffix == ".zst" || suffix == ".zstd" ? String(stem) : suffix == ".tzst" ? String(stem).append(".tar") : "";
  }

  void file(std::string_view path) {
    const Result<Stat> stat = files_.stat(path);
    const bool to_file = !options_.to_stdout && mode_ != ZstdMode::Test;
    const String target = options_.output ? String(*options_.output) : output_name(path);
    if (!stat) {
      process_.fail("can't stat {} : {} -- ignored", path, describe(stat.error()));
    } else if (stat->is_directory()) {
      process_.fail("{} is a directory -- ignored", path);
    } else if (!options_.force && process_.name != "zstdcat" && !path.starts_with("/dev/") &&
               files_.lstat(path)->is_symlink()) {
      process_.fail("{} is a symbolic link, ignoring", path);
    } else if (to_file && target.empty()) {
      process_.fail("{}: unknown suffix; name the output with -o", path);
    } else if (Result<Reader> input = process_.open_reader(path)) {
      transfer(*input, path, *stat, target);
    } else {
      process_.report(path, input.error());
    }
  }

  // False, with a message, if the name is taken and must stay so.
  bool make_way(std::string_view target, const Stat& source) {
    const Result<Stat> old = files_.stat(target);
    if (!old || !old->is_regular()) return true;
    if (old->inode == source.inode)
      process_.fail("Refusing to open an output file which will overwrite the input file");
    else if (!options_.force) process_.fail("{} already exists; not overwritten", target);
    else files_.unlink(target);
    return old->inode != source.inode && options_.force;
  }

  void transfer(Reader& input, std::string_view path, const Stat& source, OptionValue target) {
    if (mode_ == ZstdMode::Test || options_.to_stdout || !target) {
      convert(input, path, source, mode_ == ZstdMode::Test ? nullptr : &process_.out());
      return;
    }
    if (!make_way(*target, source)) return;
    Result<Writer> out = process_.open_writer(*target);
    if (!out) return static_cast<void>(process_.report(*target, out.error()));
    const bool converted = convert(input, path, source, &*out);
    if (failed(out->flush())) process_.report(*target, out->error());
    if (!files_.stat(*target)->is_regular()) return;
    if (!converted || failed(out->error())) return static_cast<void>(files_.unlink(*target));
    if (!source.is_regular()) return;
    take_mode_and_owners(files_, *target, source);
    files_.set_times(*target, process_.now(), source.modified);
    if (const Errno error = options_.removes ? files_.unlink(path) : Errno::Ok; failed(error))
      process_.report(path, error);
  }

  bool convert(Reader& input, std::string_view path, const Stat& source, Writer* out) {
    const std::string_view problem = mode_ == ZstdMode::Compress ? pack(input, source, *out) : unpack(input, out);
    if (failed(input.error())) process_.report(path, input.error());
    else if (!problem.empty()) process_.fail("{}: {}", path, problem);
    return problem.empty() && !failed(input.error());
  }

  // These two say what went wrong.
  std::string_view pack(Reader& input, const Stat& source, Writer& out) {
    // The files of /proc claim to be empty.
    const bool is_sized = source.is_regular() && (source.size > 0 || input.at_end());
    const Ref<Compressor> packer = make<Compressor>(
        out, Compression::Zstd,
        EncoderSettings{
            .level = options_.level, .size = is_sized ? source.size : UINT64_MAX, .checksum = options_.checksum});
    for (Bytes chunk; !(chunk = input.chunk()).empty() && !failed(packer->write(chunk));) continue;
    packer->finish();
    return packer->is_broken() ? "its size changed while it was read" : "";
  }

  std::string_view unpack(Reader& input, Writer* out) {
    using Damage = Decompressor::Damage;
    const Bytes start = peek(input, kLongestMagic);
    if (start.empty()) return "unexpected end of file";
    const Compression kind = compression_of(start);
    if (kind != Compression::Zstd && kind != Compression::Gzip && kind != Compression::Xz) {
      if (!options_.force || out != &process_.out()) return "unsupported format";
      copy_bytes(input, out);
      return "";
    }
    const Ref<Decompressor> unpacker = make<Decompressor>(input, kind);
    Reader plain(unpacker);
    copy_bytes(plain, out);
    switch (unpacker->damage()) {
      case Damage::None: return "";
      case Damage::TrailingGarbage: return "unsupported format";
      case Damage::Truncated: return "premature end";
      default: return "Data corruption detected";
    }
  }

  Process& process_;
  Files& files_;
  const ZstdOptions& options_;
  ZstdMode mode_;
};

Status run_zstd(Process& process, ZstdOptions& options, Operands paths) {
  if (!options.mode) options.mode = process.name == "zstd" ? ZstdMode::Compress : ZstdMode::Decompress;
  if (process.name == "zstdcat") options.to_stdout = options.force = true;
  if (options.output == "-") options.to_stdout = true;
  if (options.output && !options.to_stdout && (paths.size() > 1 || options.recursive))
    return process.lack("-o with several files");
  const Stream* guarded = process.descriptors[options.mode == ZstdMode::Compress ? 1 : 0];
  if (paths.empty() && !options.force && !options.output && guarded != nullptr && guarded->is_terminal())
    return process.fail("compressed data does not belong on a terminal; use -f to force it");
  ZstdJob job(process, options);
  if (paths.empty()) job.operand("-");
  for (const std::string_view path : paths) job.operand(path);
  return process.status();
}

constexpr Utility zstd_named(std::string_view name, std::string_view summary) {
  return utility<run_zstd, kZstdOptions>(name, "[FILE]...", summary, {.compatible = "Zstandard 1.5.4"});
}

}  // namespace

extern constexpr Utility kZstd = zstd_named("zstd", "pack files as .zst");
extern constexpr Utility kUnzstd = zstd_named("unzstd", "unpack .zst files");
extern constexpr Utility kZstdcat = zstd_named("zstdcat", "unpack .zst files onto stdout");

}  // namespace fuelsh
