// gzip, bzip2 and xz, and their other names. They differ in little but their options and their words.
#include "builtins/archive/compressed_stream.h"
#include "builtins/support/option_rows.h"
#include "builtins/support/successor.h"
#include "builtins/support/utility.h"
#include "builtins/support/walk.h"

namespace fuelsh {
namespace {

enum class Action : uint8_t { Compress, Decompress, Test, List };

struct CompressOptions {
  std::optional<Action> action;
  std::optional<bool> keeps_name;
  OptionValue suffix;
  int level = -1;
  bool decompress = false;
  bool to_stdout = false;
  bool force = false;
  bool keep = false;
  bool quiet = false;
  bool recursive = false;
  bool verbose = false;
};

bool set_level(CompressOptions& options, Process& process, std::string_view digits) {
  options.level = digits.back() - '0';
  return options.level > 0 || contains(process.name, 'x') || usage_error(process, "invalid option -- '0'") == 0;
}

template <char Letter>
bool only_usual(CompressOptions& /*options*/, Process& process, std::string_view value) {
  return (Letter == 'C' ? value == "crc64" : value == "xz" || value == "auto") ||
         process.lack(formatted("-{} {}", Letter, value)) == 0;
}

using Row = Option<CompressOptions>;
constexpr Row kStdout{'c', "stdout", &CompressOptions::to_stdout, "write to stdout, and keep the files"};
constexpr Row kToStdout{0, "to-stdout", &CompressOptions::to_stdout, "the same"};
constexpr Row kDecompress{'d', "decompress", &CompressOptions::decompress, "unpack"};
constexpr Row kUncompress{0, "uncompress", &CompressOptions::decompress, "the same"};
constexpr Row kCompress{'z', "compress", set_to<&CompressOptions::action, Action::Compress>, "pack, under any name"};
constexpr Row kTest{'t', "test", set_to<&CompressOptions::action, Action::Test>, "only check that the files are sound"};
constexpr Row kForce{'f', "force", &CompressOptions::force, "replace files; with -dc, pass other data through"};
constexpr Row kKeep{'k', "keep", &CompressOptions::keep, "do not remove the input"};
constexpr Row kQuiet{'q', "quiet", &CompressOptions::quiet, "give no warnings"};
constexpr Row kVerbose{'v', "verbose", &CompressOptions::verbose, "say how much each file shrank"};
constexpr Row kSuffix{'S', "suffix", &CompressOptions::suffix, "SUFFIX", "what packed files end with"};
constexpr Row kLevel{'#', "", set_level, "LEVEL", "how hard to try, up to 9"};
constexpr Row kFast{0, "fast", set_to<&CompressOptions::level, 1>, "-1"};
constexpr Row kBest{0, "best", set_to<&CompressOptions::level, 9>, "-9"};

// clang-format off
constexpr Row kGzipOptions[] = {
    help_row<CompressOptions>(), version_row<CompressOptions>(),
    kStdout, kToStdout, kDecompress, kUncompress, kTest, kForce, kKeep, kQuiet, kVerbose, kSuffix, kLevel, kFast, kBest,
    {'l', "list", set_to<&CompressOptions::action, Action::List>, "show the sizes, packed and not"},
    {'n', "no-name", set_to<&CompressOptions::keeps_name, false>, "do not store the file's name and time"},
    {'N', "name", set_to<&CompressOptions::keeps_name, true>, "restore the stored name and time"},
    {'r', "recursive", &CompressOptions::recursive, "do the files inside folders"},
    {0, "synchronous", kNoEffect}, {0, "rsyncable", kLacking},
};
constexpr Row kBzip2Options[] = {
    help_row<CompressOptions>(), version_row<CompressOptions>(),
    kStdout, kDecompress, kCompress, kTest, kForce, kKeep, kQuiet, kVerbose, kLevel, kFast, kBest,
    {'s', "small", kNoEffect},
};
constexpr Row kXzOptions[] = {
    help_row<CompressOptions>(), version_row<CompressOptions>(),
    kStdout, kToStdout, kDecompress, kUncompress, kCompress, kTest, kForce, kKeep, kQuiet, kVerbose, kSuffix, kLevel,
    kFast, kBest,
    {'C', "check", only_usual<'C'>, "KIND", "crc64"},
    {'F', "format", only_usual<'F'>, "FORMAT", "xz"},
    {'e', "extreme", kNoEffect}, {'T', "threads", kNoEffect, "N"}, {'M', "memlimit", kNoEffect, "SIZE"},
    {0, "no-sparse", kNoEffect}, {'l', "list", kLacking}, {'Q', "no-warn", kLacking}, {0, "robot", kLacking},
    {0, "lzma2", kLacking, "[OPTIONS]"}, {0, "x86", kLacking, "[OPTIONS]"}, {0, "files", kLacking, "[FILE]"},
    {0, "block-size", kLacking, "SIZE"}, {0, "single-stream", kLacking},
};
// clang-format on

struct Format {
  Compression kind;
  std::string_view compatible;
  std::string_view suffix;
  std::string_view tar_suffix;
  std::string_view standard_input;
  std::string_view foreign;
  std::string_view truncated;
  std::string_view corrupt;
  Status corrupt_status;
  Status warning_status;
};

constexpr Format kGzipFormat{Compression::Gzip,
                             "GNU gzip 1.12",
                             ".gz",
                             ".tgz",
                             "stdin",
                             "not in gzip format",
                             "unexpected end of file",
                             "invalid compressed data--format violated",
                             1,
                             2};
constexpr Format kBzip2Format{Compression::Bzip2,
                              "bzip2 1.0.8",
                              ".bz2",
                              ".tbz2",
                              "(stdin)",
                              "is not a bzip2 file",
                              "compressed file ends unexpectedly",
                              "data integrity error",
                              2,
                              1};
constexpr Format kXzFormat{Compression::Xz,
                           "XZ Utils 5.4",
                           ".xz",
                           ".txz",
                           "(stdin)",
                           "File format not recognized",
                           "Unexpected end of input",
                           "Compressed data is corrupt",
                           1,
                           2};

class Converter {
 public:
  Converter(Process& process, const Format& format, const CompressOptions& options, Action action)
      : process_(process),
        format_(format),
        options_(options),
        action_(action),
        suffix_(options.suffix.value_or(format.suffix)) {}

  void operand(std::string_view path) {
    if (path == "-") return standard_input();
    const String with_suffix = String(path).append(suffix_);
    if (is_gzip() && action_ != Action::Compress && !process_.files.lstat(path)) path = with_suffix;
    if (!options_.recursive) return file(path, false);
    for (TreeWalk walk(process_.files, path); walk.next();) {
      if (walk.visit() == Visit::File || walk.visit() == Visit::Error) file(walk.path(), walk.depth() > 0);
    }
  }

  Status finish() {
    if (listed_ > 1 && !options_.quiet) list_line(total_, "(totals)");
    return process_.status() != 0 ? process_.status() : warned_ ? format_.warning_status : 0;
  }

 private:
  struct Sizes {
    uint64_t packed = 0;
    uint64_t plain = 0;
    uint64_t wrapping = 0;  // gzip's header and trailer, which its ratio leaves out

    double saving() const {
      return plain == 0 ? 0
                        : 100 * (static_cast<double>(plain + wrapping) - static_cast<double>(packed)) /
                              static_cast<double>(plain);
    }
  };

  bool is_gzip() const { return format_.kind == Compression::Gzip; }
  bool replaces_files() const { return !options_.to_stdout && action_ <= Action::Decompress; }
  void warn(std::string_view message) {
    warned_ = true;
    if (!options_.quiet) process_.warn("{}", message);
  }
  bool damaged(std::string_view path, std::string_view how) {
    process_.failure_status = format_.corrupt_status;
    process_.fail("{}: {}", path, how);
    process_.failure_status = 1;
    return false;
  }

  // Empty if the name has none of the format's suffixes.
  String unpacked_name(std::string_view path) const {
    for (const std::string_view suffix : {suffix_, format_.suffix, format_.tar_suffix}) {
      if (base_name(path).size() > suffix.size() && path.ends_with(suffix))
        return String(path.substr(0, path.size() - suffix.size())).append(suffix == format_.tar_suffix ? ".tar" : "");
    }
    return {};
  }

  void standard_input() {
    const Stream* guarded = process_.descriptors[action_ == Action::Compress ? 1 : 0];
    if (guarded != nullptr && guarded->is_terminal() && !options_.force) {
      process_.fail("compressed data not {} a terminal. Use -f to force it.",
                    action_ == Action::Compress ? "written to" : "read from");
      return;
    }
    original_ = {};
    if (convert(process_.in(), format_.standard_input, UINT64_MAX, process_.out()))
      tell(format_.standard_input, "stdout", "");
  }

  void file(std::string_view path, bool found_in_folder) {
    const Result<Stat> stat = process_.files.stat(path, replaces_files() && !options_.force ? Follow::No : Follow::Yes);
    if (!stat) return static_cast<void>(process_.report(path, stat.error()));
    if (stat->is_directory()) return warn(formatted("{} is a directory -- ignored", path));
    if (replaces_files() && !stat->is_regular())
      return warn(formatted("{} is not a directory or a regular file - ignored", path));
    if (replaces_files() && stat->links > 1 && !options_.force && !options_.keep)
      return warn(
          formatted("{} has {} other link{} -- file ignored", path, stat->links - 1, stat->links > 2 ? "s" : ""));
    const String unpacked = unpacked_name(path);
    const bool packs = action_ == Action::Compress;
    if (found_in_folder && packs != unpacked.empty()) return;
    if (replaces_files() && packs && !unpacked.empty() && !options_.force) {
      const String message = formatted("{} already has {} suffix -- unchanged", path, suffix_);
      return is_gzip() ? process_.warn("{}", message) : warn(message);
    }
    if (replaces_files() && !packs && unpacked.empty() && format_.kind != Compression::Bzip2)
      return warn(formatted("{}: unknown suffix -- ignored", path));

    Result<Reader> input = process_.open_reader(path);
    if (!input) return static_cast<void>(process_.report(path, input.error()));
    original_ = {};
    if (packs && options_.keeps_name != false)
      original_ = {String(base_name(path)), static_cast<uint32_t>(stat->modified / kSecond)};
    if (replaces_files())
      replace(*input, path, *stat,
              packs              ? String(path).append(suffix_)
              : unpacked.empty() ? String(path).append(".out")
                                 : unpacked);
    else if (convert(*input, path, stat->is_regular() ? stat->size : UINT64_MAX, process_.out()))
      tell(path, unpacked.empty() ? path : unpacked, " -- replaced with stdout");
  }

  // False, with a message, if the name is taken and must stay so.
  bool vacate(std::string_view target) {
    if (!process_.files.lstat(target) || (options_.force && !failed(process_.files.unlink(target)))) return true;
    if (is_gzip()) warn(formatted("{} already exists;\tnot overwritten", target));
    else process_.report(target, Errno::Exists);
    return false;
  }

  void replace(Reader& input, std::string_view path, const Stat& stat, String target) {
    Files& files = process_.files;
    Nanoseconds modified = stat.modified;
    if (action_ == Action::Decompress && options_.keeps_name == true) {
      const Original stored = stored_original(input);
      if (!stored.name.empty()) target = String(path.substr(0, path.rfind('/') + 1)).append(base_name(stored.name));
      if (stored.modified != 0) modified = stored.modified * kSecond;
      if (target == path) return static_cast<void>(process_.report(target, Errno::Exists));
    }
    if (!vacate(target)) return;
    Result<Writer> out = process_.open_writer(target, Open::Exclusive);
    if (!out) return static_cast<void>(process_.report(target, out.error()));
    const bool converted = convert(input, path, stat.size, *out);
    if (failed(out->flush())) process_.report(target, out->error());
    if (!converted || failed(out->error())) return static_cast<void>(files.unlink(target));
    take_mode_and_owners(files, target, stat);
    files.set_times(target, stat.accessed, modified);
    if (const Errno error = options_.keep ? Errno::Ok : files.unlink(path); failed(error)) process_.report(path, error);
    tell(path, target, formatted(" -- {} {}", options_.keep ? "created" : "replaced with", target));
  }

  static Original stored_original(Reader& input) {
    const Bytes start = peek(input, 4096);
    std::string_view header = start;
    char byte = 0;
    std::span<char> room(&byte, 1);
    const std::unique_ptr<Codec> decoder = make_decoder(Compression::Gzip);
    decoder->step(header, room, false);
    return decoder->original();
  }

  bool convert(Reader& input, std::string_view path, uint64_t size, Writer& out) {
    const bool sound = action_ == Action::Compress
                           ? pack(input, size, out)
                           : unpack(input, path, action_ == Action::Decompress ? &out : nullptr);
    if (is_gzip()) sizes_.wrapping = 18 + (original_.name.empty() ? 0 : original_.name.size() + 1);
    if (failed(input.error())) process_.report(path, input.error());
    return sound && !failed(input.error());
  }

  bool pack(Reader& input, uint64_t size, Writer& out) {
    const Ref<Compressor> packer =
        make<Compressor>(out, format_.kind, EncoderSettings{options_.level, size, original_});
    sizes_ = {};
    for (Bytes chunk; !(chunk = input.chunk()).empty() && !failed(packer->write(chunk));) sizes_.plain += chunk.size();
    packer->finish();
    sizes_.packed = packer->packed_size();
    return true;
  }

  bool unpack(Reader& input, std::string_view path, Writer* out) {
    using Damage = Decompressor::Damage;
    if (const Bytes start = peek(input, kLongestMagic); compression_of(start) != format_.kind) {
      if (!options_.force || out != &process_.out())
        return damaged(path, start.empty() ? format_.truncated : format_.foreign);
      copy_bytes(input, out);
      return true;
    }
    const Ref<Decompressor> unpacker = make<Decompressor>(input, format_.kind);
    Reader plain(unpacker);
    sizes_.plain = copy_bytes(plain, out);
    sizes_.packed = unpacker->packed_size();
    original_ = unpacker->original();
    const Damage damage = unpacker->damage();
    if (damage == Damage::None) return true;
    if (damage == Damage::WrongSum) return damaged(path, "invalid compressed data--crc error");
    if (unpacker->lost_data() || format_.kind == Compression::Xz)
      return damaged(path, damage == Damage::Truncated ? format_.truncated : format_.corrupt);
    if (!options_.quiet) process_.warn("{}: decompression OK, trailing garbage ignored", path);
    warned_ |= is_gzip();
    return true;
  }

  void tell(std::string_view path, std::string_view unpacked, std::string_view outcome) {
    if (action_ != Action::List) {
      if (options_.verbose)
        process_.write_error(action_ == Action::Test ? formatted("{}:\t OK\n", path)
                                                     : formatted("{}:\t{:5.1f}%{}\n", path, sizes_.saving(), outcome));
      return;
    }
    if (listed_++ == 0 && !options_.quiet)
      process_.out().print("{:>19} {:>19}  ratio uncompressed_name\n", "compressed", "uncompressed");
    list_line(sizes_, unpacked);
    total_ = {total_.packed + sizes_.packed, total_.plain + sizes_.plain, sizes_.wrapping};
  }
  void list_line(const Sizes& sizes, std::string_view name) {
    process_.out().print("{:19} {:19} {:5.1f}% {}\n", sizes.packed, sizes.plain, sizes.saving(), name);
  }

  Process& process_;
  const Format& format_;
  const CompressOptions& options_;
  Action action_;
  std::string_view suffix_;
  Original original_;
  Sizes sizes_;
  Sizes total_;
  int64_t listed_ = 0;
  bool warned_ = false;
};

template <const Format& Chosen>
Status run_converter(Process& process, CompressOptions& options, Operands paths) {
  if (options.suffix == "") return process.fail("invalid suffix ''");
  if (options.action == Action::List && options.verbose) return process.lack("-l with -v");
  options.to_stdout |= process.name.ends_with("cat");
  options.decompress |= process.name.ends_with("cat") || process.name.find("un") != kNowhere;
  Converter converter(process, Chosen, options,
                      options.action.value_or(options.decompress ? Action::Decompress : Action::Compress));
  if (paths.empty()) converter.operand("-");
  for (const std::string_view path : paths) converter.operand(path);
  return converter.finish();
}

template <const Format& Chosen, const auto& Table>
constexpr Utility converter(std::string_view name, std::string_view summary) {
  return utility<run_converter<Chosen>, Table>(name, "[FILE]...", summary, {.compatible = Chosen.compatible});
}

}  // namespace

extern constexpr Utility kGzip = converter<kGzipFormat, kGzipOptions>("gzip", "pack files as .gz");
extern constexpr Utility kGunzip = converter<kGzipFormat, kGzipOptions>("gunzip", "unpack .gz files");
extern constexpr Utility kZcat = converter<kGzipFormat, kGzipOptions>("zcat", "unpack .gz files onto stdout");
extern constexpr Utility kBzip2 = converter<kBzip2Format, kBzip2Options>("bzip2", "pack files as .bz2");
extern constexpr Utility kBunzip2 = converter<kBzip2Format, kBzip2Options>("bunzip2", "unpack .bz2 files");
extern constexpr Utility kBzcat = converter<kBzip2Format, kBzip2Options>("bzcat", "unpack .bz2 files onto stdout");
extern constexpr Utility kXz = converter<kXzFormat, kXzOptions>("xz", "pack files as .xz");
extern constexpr Utility kUnxz = converter<kXzFormat, kXzOptions>("unxz", "unpack .xz files");
extern constexpr Utility kXzcat = converter<kXzFormat, kXzOptions>("xzcat", "unpack .xz files onto stdout");

}  // namespace fuelsh
