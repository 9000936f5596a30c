// md5sum, the sha*sum family, b2sum, cksum and sum: one program with a choice of algorithm.
#include <algorithm>

#include "builtins/bytes/digest.h"
#include "builtins/support/utility.h"
#include "builtins/support/wording.h"

namespace fuelsh {
namespace {

enum class Verbosity : uint8_t { Normal, Quiet, StatusOnly, Warn };

struct SumOptions {
  OptionValue algorithm;
  OptionValue bits;
  Verbosity verbosity = Verbosity::Normal;
  bool check = false;
  std::optional<bool> binary;
  bool tag = false;
  bool untagged = false;
  bool zero = false;
  bool ignore_missing = false;
  bool strict = false;
  bool sysv = false;
};

bool use_tags(SumOptions& options, Process& /*process*/, std::string_view /*argument*/) {
  options.binary.reset();
  options.untagged = false;
  return options.tag = true;
}

using SumOption = Option<SumOptions>;
constexpr SumOption kBinary{'b', "binary", set_to<&SumOptions::binary, true>, "mark each name with *"};
constexpr SumOption kText{'t', "text", set_to<&SumOptions::binary, false>, "do not mark the names"};
constexpr SumOption kLength{'l', "length", &SumOptions::bits, "BITS", "the size of a BLAKE2b digest"};

template <class... More>
constexpr auto with_common_options(More... more) {
  struct Table {
    SumOption rows[sizeof...(More) + 8];
  };
  return Table{{
      more...,
      {'c', "check", &SumOptions::check, "verify the sums that each FILE lists"},
      {0, "tag", use_tags, "write ALGORITHM (FILE) = SUM"},
      {'z', "zero", &SumOptions::zero, "end each line with NUL, and do not escape names"},
      {0, "ignore-missing", &SumOptions::ignore_missing, "with -c: pass over files that do not exist"},
      {0, "quiet", set_to<&SumOptions::verbosity, Verbosity::Quiet>, "with -c: name only the failures"},
      {0, "status", set_to<&SumOptions::verbosity, Verbosity::StatusOnly>, "with -c: answer by status alone"},
      {0, "strict", &SumOptions::strict, "with -c: fail on a malformed line"},
      {'w', "warn", set_to<&SumOptions::verbosity, Verbosity::Warn>, "with -c: name each malformed line"},
  }};
}

constexpr auto kDigestOptions = with_common_options(kBinary, kText);
constexpr auto kBlakeOptions = with_common_options(kBinary, kText, kLength);
constexpr auto kCksumOptions = with_common_options(
    SumOption{'a', "algorithm", &SumOptions::algorithm, "NAME",
              "crc, bsd, sysv, md5, sha1, sha224, sha256, sha384, sha512, blake2b or sm3"},
    kLength, SumOption{0, "untagged", &SumOptions::untagged, "write SUM  FILE"}, SumOption{0, "debug", kNoEffect});

constexpr std::string_view kShaNames[] = {"sha1", "sha224", "sha256", "sha384", "sha512"};

bool choose_sha(SumOptions& options, Process& process, std::string_view bits) {
  for (const std::string_view name : kShaNames) {
    if (name.substr(3) == bits) {
      options.algorithm = name;
      return true;
    }
  }
  if (bits == "512224" || bits == "512256") process.lack(formatted("-a {}", bits));
  else usage_error(process, "Unrecognized algorithm");
  return false;
}

constexpr auto kShaOptions = with_common_options(
    SumOption{'a', "algorithm", choose_sha, "BITS", "1 (the default), 224, 256, 384 or 512"}, kBinary, kText,
    SumOption{'q', "", set_to<&SumOptions::verbosity, Verbosity::Quiet>, "the same as --quiet"},
    SumOption{'s', "", set_to<&SumOptions::verbosity, Verbosity::StatusOnly>, "the same as --status"},
    SumOption{'U', "UNIVERSAL", kLacking}, SumOption{'0', "01", kLacking});

constexpr SumOption kSumOptions[] = {
    {'r', "", set_to<&SumOptions::sysv, false>, "the BSD sum, in blocks of 1024 bytes"},
    {'s', "sysv", &SumOptions::sysv, "the System V sum, in blocks of 512 bytes"},
};

// 0 unless the text is a size that BLAKE2b has.
size_t size_from_bits(const Digest& digest, std::string_view text) {
  const auto bits = static_cast<size_t>(parse_integer(text).value_or(0));
  return digest.has_any_size() && bits % 8 == 0 && bits / 8 <= digest.size ? bits / 8 : 0;
}

constexpr std::string_view kEscaped = "\\\n\r";
constexpr std::string_view kEscapeLetters = "\\nr";

String escaped(std::string_view name) {
  String text;
  for (const char c : name) {
    if (contains(kEscaped, c)) text.append({'\\', kEscapeLetters[kEscaped.find(c)]});
    else text += c;
  }
  return text;
}

String unescaped(std::string_view text) {
  String name;
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t letter = text[at] == '\\' && at + 1 < text.size() ? kEscapeLetters.find(text[++at]) : kNowhere;
    name += letter != kNowhere ? kEscaped[letter] : text[at];
  }
  return name;
}

struct ListedSum {
  const Digest* digest = nullptr;
  std::string_view sum;
  String path;
};

// BSD's `md5 -r` puts one space after a sum, and GNU's tools a space and then a space or a *. A name may start with
// either, so the first line of a list decides for all.
enum class SumGap : uint8_t { Unknown, One, Two };

// "SUM  PATH" or "TAG (PATH) = SUM". Without a `digest`, only a tag can say which it is.
std::optional<ListedSum> parse_listed_sum(std::string_view line, const Digest* digest, SumGap& gap) {
  charge_bytes(line.size(), price::kHeavy);
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  const bool has_escapes = line.starts_with('\\');
  if (has_escapes) line.remove_prefix(1);
  const std::string_view first = line.substr(0, line.find_first_of(" \t("));
  const size_t dash = first.find('-');
  const Digest* tagged = find_digest(&Digest::tag, first.substr(0, dash));
  ListedSum listed{digest != nullptr ? digest : tagged, first};
  if (listed.digest == nullptr) return std::nullopt;
  size_t size = listed.digest->size;
  std::string_view path = line.substr(std::min(first.size() + 1, line.size()));
  if (tagged == listed.digest) {
    const size_t open = line.find('(');
    const size_t close = line.rfind(')');
    const std::string_view rest = close != kNowhere && open < close ? trim_space(line.substr(close + 1)) : "";
    if (!rest.starts_with('=')) return std::nullopt;
    if (dash != kNowhere) size = size_from_bits(*tagged, first.substr(dash + 1));
    listed.sum = trim_space(rest.substr(1));
    path = line.substr(open + 1, close - open - 1);
  } else {
    if (listed.digest->has_any_size()) size = std::min(first.size() / 2, size);
  }
  const bool is_hexadecimal =
      std::all_of(listed.sum.begin(), listed.sum.end(), [](char c) { return hex_value(c) >= 0; });
  if (path.empty() || size == 0 || listed.sum.size() != 2 * size || !is_hexadecimal) return std::nullopt;
  if (tagged != listed.digest) {
    const bool marked = path.size() > 1 && contains(" *", path[0]);
    if (gap == SumGap::Unknown) gap = marked ? SumGap::Two : SumGap::One;
    if (gap == SumGap::Two && !marked) return std::nullopt;
    if (gap == SumGap::Two) path.remove_prefix(1);
  }
  if (contains(path, '\0')) return std::nullopt;
  listed.path = has_escapes ? unescaped(path) : String(path);
  return listed;
}

class Verifier {
 public:
  Verifier(Process& process, const SumOptions& options) : process_(process), options_(options) {}

  bool verify(Reader& list, std::string_view list_name, const Digest* digest) {
    int64_t line_number = 0;
    for (std::string_view line; list.line(line);) {
      ++line_number;
      if (line.ends_with('\r')) line.remove_suffix(1);
      if (line.empty() || line.starts_with('#')) continue;
      if (const std::optional<ListedSum> listed = parse(line, digest)) {
        verify_file(*listed);
      } else {
        ++malformed_;
        if (options_.verbosity == Verbosity::Warn)
          process_.warn("{}: {}: improperly formatted {} checksum line", list_name, line_number,
                        digest != nullptr ? digest->tag : "CRC");
      }
    }
    return conclude(list_name);
  }

 private:
  // Without -a, shasum takes whichever digest fits the line.
  std::optional<ListedSum> parse(std::string_view line, const Digest* digest) {
    if (process_.name != "shasum" || options_.algorithm) return parse_listed_sum(line, digest, gap_);
    for (const std::string_view name : kShaNames) {
      if (std::optional<ListedSum> listed = parse_listed_sum(line, find_digest(&Digest::name, name), gap_))
        return listed;
    }
    return std::nullopt;
  }

  void verify_file(const ListedSum& listed) {
    ++well_formed_;
    Result<Reader> input = process_.open_reader(listed.path);
    if (input.error() == Errno::NotFound && options_.ignore_missing) return;
    const String sum = input ? listed.digest->of(*input, listed.sum.size() / 2) : String();
    const Errno error = input ? input->error() : input.error();
    const bool matches = !failed(error) && std::equal(sum.begin(), sum.end(), listed.sum.begin(),
                                                      [](char a, char b) { return a == to_lower(b); });
    if (failed(error)) process_.report(listed.path, error);
    ++(matches ? matched_ : failed(error) ? unreadable_ : mismatched_);
    if (options_.verbosity == Verbosity::StatusOnly || (matches && options_.verbosity == Verbosity::Quiet)) return;
    process_.out().print("{}: {}\n", contains(listed.path, '\n') ? "\\" + escaped(listed.path) : listed.path,
                         matches         ? "OK"
                         : failed(error) ? "FAILED open or read"
                                         : "FAILED");
  }

  bool conclude(std::string_view list_name) {
    if (well_formed_ == 0) {
      process_.warn("{}: no properly formatted checksum lines found", list_name);
    } else if (options_.verbosity != Verbosity::StatusOnly) {
      if (malformed_ > 0)
        process_.warn("WARNING: {} {} improperly formatted", malformed_, malformed_ == 1 ? "line is" : "lines are");
      if (unreadable_ > 0)
        process_.warn("WARNING: {} listed file{} could not be read", unreadable_, unreadable_ == 1 ? "" : "s");
      if (mismatched_ > 0)
        process_.warn("WARNING: {} computed checksum{} did NOT match", mismatched_, mismatched_ == 1 ? "" : "s");
      if (matched_ == 0 && options_.ignore_missing) process_.warn("{}: no file was verified", list_name);
    }
    return matched_ > 0 && unreadable_ + mismatched_ == 0 && !(options_.strict && malformed_ > 0);
  }

  Process& process_;
  const SumOptions& options_;
  SumGap gap_ = SumGap::Unknown;
  int64_t well_formed_ = 0;
  int64_t malformed_ = 0;
  int64_t matched_ = 0;
  int64_t mismatched_ = 0;
  int64_t unreadable_ = 0;
};

Status verify_lists(Process& process, const SumOptions& options, const Digest& digest, Operands paths) {
  if (options.zero) return usage_error(process, "the --zero option is not supported when verifying checksums");
  if (options.tag) return usage_error(process, "the --tag option is meaningless when verifying checksums");
  if (options.binary)
    return usage_error(process, "the --binary and --text options are meaningless when verifying checksums");
  if (options.algorithm && digest.tag.empty())
    return process.fail("--check is not supported with --algorithm={{bsd,sysv,crc}}");
  bool sound = true;
  for_each_input(process, paths, [&](Reader& list, std::string_view path) {
    sound &= Verifier(process, options)
                 .verify(list, path == "-" ? "'standard input'" : path, digest.tag.empty() ? nullptr : &digest);
  });
  return sound ? process.status() : 1;
}

std::string_view default_algorithm(std::string_view command) {
  if (command == "b2sum") return "blake2b";
  if (command == "shasum") return "sha1";
  return command == "cksum" ? "crc" : command.substr(0, command.find("sum"));
}

Status run_checksum(Process& process, const SumOptions& options, Operands paths) {
  const std::string_view algorithm = options.algorithm.value_or(default_algorithm(process.name));
  const Digest* digest = find_digest(&Digest::name, algorithm);
  if (digest == nullptr) return usage_error(process, formatted("invalid argument ‘{}’ for ‘--algorithm’", algorithm));
  const std::string_view bits = options.bits.value_or("0");
  const size_t size = bits == "0" ? digest->size : size_from_bits(*digest, bits);
  if (bits != "0" && size == 0) return process.fail("invalid length: {}", in_locale_quotes(process, bits));
  if (options.tag && options.binary == false) return usage_error(process, "--tag does not support --text mode");
  if (options.check) return verify_lists(process, options, *digest, paths);
  if (options.ignore_missing || options.strict || options.verbosity != Verbosity::Normal)
    return usage_error(process, "that option is meaningful only when verifying checksums");

  const bool tagged = process.name == "cksum" ? !options.untagged : options.tag;
  Writer& out = process.out();
  for_each_input(process, paths, [&](Reader& input, std::string_view path) {
    const String sum = digest->of(input, size);
    if (failed(input.error())) return;
    const String name = options.zero ? String(path) : escaped(path);
    const std::string_view mark = name != path ? "\\" : "";
    if (digest->tag.empty()) out.print("{}{}{}", sum, paths.empty() ? "" : " ", paths.empty() ? "" : path);
    else if (tagged)
      out.print("{}{}{} ({}) = {}", mark, digest->tag, size != digest->size ? formatted("-{}", size * 8) : "", name,
                sum);
    else out.print("{}{} {}{}", mark, sum, options.binary == true ? '*' : ' ', name);
    out.put(options.zero ? '\0' : '\n');
  });
  return process.status();
}

Status run_sum(Process& process, const SumOptions& options, Operands paths) {
  return run_checksum(process, {.algorithm = options.sysv ? "sysv" : "bsd"}, paths);
}

template <const auto& Table>
constexpr Utility checksum_utility(std::string_view name, std::string_view summary) {
  const auto run = [](const Utility& self, Process& process, Operands arguments) {
    return run_with_options<run_checksum>(Table.rows, self, process, arguments);
  };
  return {name,
          "[FILE]...",
          summary,
          run,
          {std::size(Table.rows), [](size_t index) -> const OptionInfo& { return Table.rows[index]; }},
          {}};
}

}  // namespace

extern constexpr Utility kMd5sum = checksum_utility<kDigestOptions>("md5sum", "compute or verify MD5 digests");
extern constexpr Utility kSha1sum = checksum_utility<kDigestOptions>("sha1sum", "compute or verify SHA-1 digests");
extern constexpr Utility kSha224sum =
    checksum_utility<kDigestOptions>("sha224sum", "compute or verify SHA-224 digests");
extern constexpr Utility kSha256sum =
    checksum_utility<kDigestOptions>("sha256sum", "compute or verify SHA-256 digests");
extern constexpr Utility kSha384sum =
    checksum_utility<kDigestOptions>("sha384sum", "compute or verify SHA-384 digests");
extern constexpr Utility kSha512sum =
    checksum_utility<kDigestOptions>("sha512sum", "compute or verify SHA-512 digests");
extern constexpr Utility kShasum = checksum_utility<kShaOptions>("shasum", "compute or verify any of the SHA digests");
extern constexpr Utility kB2sum = checksum_utility<kBlakeOptions>("b2sum", "compute or verify BLAKE2b digests");
extern constexpr Utility kCksum = checksum_utility<kCksumOptions>("cksum", "compute a CRC, or any of the digests");
extern constexpr Utility kSum = utility<run_sum, kSumOptions>("sum", "[FILE]...", "compute a 16-bit sum");

}  // namespace fuelsh
