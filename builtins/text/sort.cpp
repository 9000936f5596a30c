#include "builtins/support/old_forms.h"
#include "builtins/support/option_rows.h"
#include "builtins/support/sizes.h"
#include "builtins/text/common.h"
#include "builtins/text/scan.h"
#include "builtins/text/sort_lines.h"

namespace fuelsh {
namespace {

enum class Check : uint8_t { No, Aloud, Quietly };

struct SortOptions {
  SortKey global;
  Vector<SortKey> keys;
  OptionValue output;
  OptionValue names_from;
  OptionValue random_source;
  Check check = Check::No;
  bool merge = false;
  bool stable = false;
  bool unique = false;
  bool zero = false;
};

template <char Letter>
bool order_by(SortOptions& options, Process& /*process*/, std::string_view /*argument*/) {
  return options.global.apply(Letter, true, true);
}

bool order_by_name(SortOptions& options, Process& process, std::string_view name) {
  const std::optional<size_t> choice =
      choose(process, "sort", name, {"general-numeric", "human-numeric", "month", "numeric", "random", "version"});
  return choice && options.global.apply("ghMnRV"[*choice], true, true);
}

bool add_key(SortOptions& options, Process& process, std::string_view spec) {
  return options.keys.emplace_back().parse(process, spec);
}

bool set_separator(SortOptions& options, Process& process, std::string_view text) {
  const int separator = text.size() == 1 ? static_cast<uint8_t>(text[0]) : 0;
  const int earlier = std::exchange(options.global.separator, separator);
  if (text.empty()) process.fail("empty tab");
  else if (text.size() > 1 && text != "\\0") process.fail("multi-character tab {}", quoted(process, text));
  else if (earlier != SortKey::kBlanks && earlier != separator) process.fail("incompatible tabs");
  return process.status() == 0;
}

template <Check How>
bool check_by(SortOptions& options, Process& process, std::string_view /*argument*/) {
  if (options.check != Check::No && options.check != How) process.fail("options '-cC' are incompatible");
  options.check = How;
  return process.status() == 0;
}

bool set_check(SortOptions& options, Process& process, std::string_view how) {
  const std::optional<size_t> choice =
      how.data() == nullptr ? 2 : choose(process, "check", how, {"quiet", "silent", "diagnose-first"});
  return choice && (choice == 2 ? check_by<Check::Aloud> : check_by<Check::Quietly>)(options, process, how);
}

bool set_sort_output(SortOptions& options, Process& process, std::string_view path) {
  return set_once(process, options.output, path, "output files");
}

bool set_sort_source(SortOptions& options, Process& process, std::string_view path) {
  return set_once(process, options.random_source, path, "random sources");
}

bool check_batch_size(SortOptions& /*options*/, Process& process, std::string_view text) {
  const uint64_t size = parse_unsigned(text).value_or(0);
  if (size < 2 || size > Descriptors::kLimit - 3)
    process.fail("invalid --batch-size argument {}", quoted(process, text));
  return process.status() == 0;
}

constexpr Option<SortOptions> kSortOptions[] = {
    {'n', "numeric-sort", order_by<'n'>, "order by decimal value"},
    {'r', "reverse", order_by<'r'>, "largest first"},
    {'k', "key", add_key, "F[.C][OPTS][,F[.C][OPTS]]", "order by the part from one field and byte to another"},
    {'t', "field-separator", set_separator, "BYTE", "what separates fields, if not blanks"},
    {'u', "unique", &SortOptions::unique, "keep the first of lines with equal keys"},
    {'b', "ignore-leading-blanks", order_by<'b'>, "skip blanks at the start of a key"},
    {'d', "dictionary-order", order_by<'d'>, "compare only letters, digits and blanks"},
    {'f', "ignore-case", order_by<'f'>, "compare as if in upper case"},
    {'g', "general-numeric-sort", order_by<'g'>, "order by floating-point value"},
    {'h', "human-numeric-sort", order_by<'h'>, "order sizes such as 2K and 1G"},
    {'i', "ignore-nonprinting", order_by<'i'>, "compare only printable bytes"},
    {'M', "month-sort", order_by<'M'>, "order by the name of a month"},
    {'R', "random-sort", order_by<'R'>, "shuffle, keeping equal keys together"},
    {'V', "version-sort", order_by<'V'>, "order the numbers within text by value"},
    {0, "sort", order_by_name, "HOW", "general-numeric, human-numeric, month, numeric, random or version"},
    {'c', "", check_by<Check::Aloud>, "only check the order, and name the first line out of it"},
    {'C', "", check_by<Check::Quietly>, "only check the order"},
    {0, "check", set_check, "[HOW]", "as -c (diagnose-first) or -C (quiet, silent)"},
    {'m', "merge", &SortOptions::merge, "merge files that are sorted already"},
    {'o', "output", set_sort_output, "FILE", "write to FILE, which may be an input"},
    {'s', "stable", &SortOptions::stable, "leave lines with equal keys in their order"},
    {'z', "zero-terminated", &SortOptions::zero, kZeroHelp},
    {0, "files0-from", &SortOptions::names_from, "FILE", "take the NUL-separated names in FILE as operands"},
    {0, "random-source", set_sort_source, "FILE", "seed -R from the start of FILE"},
    {'S', "buffer-size", kNoEffect, "SIZE"},
    {'T', "temporary-directory", kNoEffect, "DIR"},
    {0, "parallel", kNoEffect, "N"},
    {0, "batch-size", check_batch_size, "N", "checked; all the files are merged at once"},
    {0, "compress-program", kNoEffect, "PROGRAM"},
    {0, "debug", kLacking},
};

std::optional<uint64_t> random_seed(Process& process, const SortOptions& options) {
  if (!options.random_source) return process.kernel().random.next();
  std::optional<Reader> source = open_input(process, *options.random_source);
  if (!source) return std::nullopt;
  return hash_bytes(source->chunk(16));
}

// Gives each key the global options unless it has its own, and adds the whole line as the last resort.
bool settle_keys(Process& process, SortOptions& options) {
  const SortKey& global = options.global;
  if (options.keys.empty()) options.keys.emplace_back();
  for (SortKey& key : options.keys) {
    key.separator = global.separator;
    if (!key.has_own_options()) {
      key.orderings = global.orderings;
      key.reverse = global.reverse;
      key.skip_start_blanks = key.skip_end_blanks = global.skip_start_blanks;
    }
    if (const String letters = key.conflict(); !letters.empty())
      process.fail("options '-{}' are incompatible", letters);
    if (key.is_random()) key.random_seed = random_seed(process, options).value_or(0);
  }
  const bool decisive = options.keys.back().is_whole_line() && options.keys.back().is_verbatim();
  if (!options.stable && !options.unique && !decisive) options.keys.push_back({.reverse = global.reverse});
  return process.status() == 0;
}

// For -c and -m, which see lines two at a time.
class Comparer {
 public:
  explicit Comparer(const SortOptions& options) : keys_(options.keys) {}

  int compare(std::string_view a, std::string_view b) {
    for (const SortKey& key : keys_) {
      const std::string_view left = key.of(a, left_);
      const std::string_view right = key.of(b, right_);
      charge(price::kItem + current_meter->fuel_for(std::min(left.size(), right.size()), price::kCopy));
      if (const int order = left.compare(right); order != 0) return (order < 0) != key.reverse ? -1 : 1;
    }
    return 0;
  }

 private:
  const Vector<SortKey>& keys_;
  String left_;
  String right_;
};

std::optional<Reader> open_sort_input(Process& process, std::string_view path) {
  Result<Reader> input = process.open_reader(path);
  if (input) return std::move(*input);
  process.fail("{}: {}: {}", input.error() == Errno::IsDirectory ? "read failed" : "cannot read", path,
               describe(input.error()));
  return std::nullopt;
}

Status check_order(Process& process, const SortOptions& options, Operands paths) {
  if (paths.size() > 1) return process.fail("extra operand '{}' not allowed with -c", paths[1]);
  if (options.output) return process.fail("options '-co' are incompatible");
  std::optional<Reader> input = open_sort_input(process, paths[0]);
  if (!input) return process.status();
  Comparer comparer(options);
  String previous;
  std::string_view line;
  for (uint64_t number = 1; input->line(line, line_end(options.zero)); ++number) {
    if (number > 1 && comparer.compare(previous, line) >= (options.unique ? 0 : 1)) {
      if (options.check == Check::Aloud) process.warn("{}:{}: disorder: {}", paths[0], number, line);
      return 1;
    }
    previous.assign(line);
  }
  check_input(process, *input, paths[0]);
  return process.status();
}

Status merge(Process& process, const SortOptions& options, Operands paths) {
  struct Source {
    Reader reader;
    std::string_view path;
    std::string_view line;
  };
  const char delimiter = line_end(options.zero);
  Vector<Source> sources;
  for (const std::string_view path : paths) {
    std::optional<Reader> input = open_sort_input(process, path);
    if (!input) return process.status();
    // The output may be this very file.
    if (options.output) input->put_back(input->all());
    sources.push_back({std::move(*input), path, {}});
  }
  const auto ended = [&](Source& source) {
    if (source.reader.line(source.line, delimiter)) return false;
    check_input(process, source.reader, source.path);
    return true;
  };
  std::erase_if(sources, ended);
  Output output(process);
  if (!output.open(options.output)) return process.status();
  Comparer comparer(options);
  std::optional<String> previous;
  while (!sources.empty() && !failed(output.writer().error())) {
    auto least = sources.begin();
    for (auto other = least + 1; other != sources.end(); ++other) {
      if (comparer.compare(other->line, least->line) < 0) least = other;
    }
    if (!previous || comparer.compare(*previous, least->line) != 0) {
      output.writer().line(least->line, delimiter);
      if (options.unique) previous = least->line;
    }
    if (ended(*least)) sources.erase(least);
  }
  return output.finish();
}

Status sort(Process& process, const SortOptions& options, Operands paths) {
  const char delimiter = line_end(options.zero);
  Vector<Bytes> blocks;
  size_t count = 0;
  for (const std::string_view path : paths) {
    std::optional<Reader> input = open_sort_input(process, path);
    if (!input) return process.status();
    while (!input->at_end()) {
      blocks.push_back(whole_lines(*input, delimiter));
      const size_t added = count_byte(blocks.back(), delimiter);
      charge(static_cast<int64_t>(added) * price::kItem);
      count += added;
    }
    check_input(process, *input, path);
  }
  if (process.status() != 0) return process.status();
  Vector<std::string_view> lines;
  lines.reserve(count);
  for (const Bytes& block : blocks) {
    charge_bytes(block.size(), price::kCopy);
    split_lines(block, delimiter, [&](std::string_view line) { lines.push_back(line); });
  }
  const Vector<SortedLine> order = sort_lines(lines, options.keys);
  Output output(process);
  if (!output.open(options.output)) return process.status();
  Writer& out = output.writer();
  for (size_t at = 0; at < order.size(); ++at) {
    prefetch_after(order, at, lines.data());
    charge(2 * price::kStep);
    const std::string_view line = lines[order[at].index];
    if (!options.unique || !order[at].repeats) out.write({line.data(), line.size() + 1});
  }
  return output.finish();
}

Status run_sort(Process& process, SortOptions& options, Operands paths) {
  NameList list;
  if (options.names_from) {
    if (!list.read(process, *options.names_from, paths)) return process.status();
    if (list.names.empty()) return process.fail("no input from '{}'", *options.names_from);
    paths = list.names;
  }
  if (!settle_keys(process, options)) return process.status();
  return (options.check != Check::No ? check_order
          : options.merge            ? merge
                                     : sort)(process, options, or_standard_input(paths));
}

// F[.C][LETTERS], counting from 0.
struct OldKeyPosition {
  bool read(std::string_view text) {
    const size_t end = std::min(text.find_first_not_of("0123456789."), text.size());
    const size_t point = std::min(text.find('.'), end);
    const std::optional<uint64_t> first = parse_count(text.substr(0, point));
    const std::optional<uint64_t> second = point < end ? parse_count(text.substr(point + 1, end - point - 1)) : 0;
    *this = {first.value_or(0), second.value_or(0), text.substr(end)};
    return first && second && letters.find_first_not_of("bdfghiMnRrV") == kNowhere;
  }

  uint64_t field = 0;
  uint64_t byte = 0;
  std::string_view letters;
};

// +1 -2 is -k2,2.
size_t respell_key(Process& process, Operands arguments, size_t at, Vector<String>& words) {
  OldKeyPosition start;
  if (!arguments[at].starts_with('+') || !start.read(arguments[at].substr(1))) return 0;
  OldKeyPosition end;
  const bool has_end =
      at + 1 < arguments.size() && arguments[at + 1].starts_with('-') && end.read(arguments[at + 1].substr(1));
  if (!has_end && !allows_plus_options(process)) return 0;
  String& key = words.emplace_back(formatted("-k{}.{}{}", start.field + 1, start.byte + 1, start.letters));
  if (!has_end) return 1;
  append_format(key, ",{}.{}{}", std::max<uint64_t>(end.field + (end.byte > 0 ? 1 : 0), 1), end.byte, end.letters);
  return 2;
}

}  // namespace

extern constexpr Utility kSort = utility_with_old_forms<run_sort, kSortOptions, respell_key>(
    "sort", "[FILE]...", "put lines in order", {.usage_status = 2});

}  // namespace fuelsh
