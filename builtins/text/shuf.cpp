#include <charconv>

#include "builtins/support/option_rows.h"
#include "builtins/support/sizes.h"
#include "builtins/text/common.h"
#include "builtins/text/scan.h"
#include "runtime/base/map.h"

namespace fuelsh {
namespace {

constexpr uint64_t kAll = UINT64_MAX;

struct ShufOptions {
  bool echo = false;
  bool repeat = false;
  bool zero = false;
  uint64_t most = kAll;
  OptionValue range;
  OptionValue output;
  OptionValue source;
};

bool set_most(ShufOptions& options, Process& process, std::string_view text) {
  uint64_t count = 0;
  if (!read_count(process, text, "invalid line count", 0, count)) return false;
  options.most = std::min(options.most, count);
  return true;
}

bool set_shuf_range(ShufOptions& options, Process& process, std::string_view text) {
  if (std::exchange(options.range, text)) process.fail("multiple -i options specified");
  return process.status() == 0;
}

bool set_shuf_output(ShufOptions& options, Process& process, std::string_view path) {
  return set_once(process, options.output, path, "output files");
}

bool set_shuf_source(ShufOptions& options, Process& process, std::string_view path) {
  return set_once(process, options.source, path, "random sources");
}

constexpr Option<ShufOptions> kShufOptions[] = {
    {'n', "head-count", set_most, "N", "print at most N lines"},
    {'e', "echo", &ShufOptions::echo, "the operands are the lines"},
    {'i', "input-range", set_shuf_range, "LOW-HIGH", "these numbers are the lines"},
    {'r', "repeat", &ShufOptions::repeat, "draw each line afresh, so that lines may repeat"},
    {'o', "output", set_shuf_output, "FILE", "write to FILE"},
    {0, "random-source", set_shuf_source, "FILE", "take the random bytes from FILE"},
    {'z', "zero-terminated", &ShufOptions::zero, kZeroHelp},
};

// Spends a source's bytes as GNU does, so that `--random-source=<(yes)` gives the order that people expect.
class Dice {
 public:
  explicit Dice(Process& process) : process_(process) {}

  bool use(std::string_view path) {
    path_ = path;
    source_ = open_input(process_, path);
    return source_.has_value();
  }

  uint64_t roll(uint64_t sides) {
    charge(2 * price::kItem);
    const uint64_t largest = sides - 1;
    while (process_.status() == 0) {
      while (bound_ < largest) {
        value_ = value_ << 8 | next_byte();
        bound_ = bound_ << 8 | 255;
      }
      const uint64_t spare = bound_ - largest;
      const uint64_t result = value_ % sides;
      const bool fair = value_ <= bound_ - spare % sides;
      value_ = fair ? value_ / sides : result;
      bound_ = fair ? spare / sides : spare % sides - 1;
      if (fair) return result;
    }
    return 0;
  }

 private:
  uint8_t next_byte() {
    if (!source_) return static_cast<uint8_t>(process_.kernel().random.next() >> 32);
    charge(price::kItem);
    const Bytes byte = source_->at_end() ? Bytes() : source_->chunk(1);
    if (byte.empty() && process_.status() == 0) process_.fail("{}: end of file", quoted(process_, path_));
    return byte.empty() ? 0 : static_cast<uint8_t>(byte.view()[0]);
  }

  Process& process_;
  std::optional<Reader> source_;
  std::string_view path_;
  uint64_t value_ = 0;  // what is left of earlier bytes: uniform up to bound_
  uint64_t bound_ = 0;
};

// The first `wanted` places of a shuffle of 0 to count - 1.
Vector<uint64_t> draw(Dice& dice, uint64_t count, uint64_t wanted) {
  if (wanted > current_meter->memory_room() / sizeof(uint64_t)) trap(TrapKind::Memory);
  const uint64_t stored = wanted < count / 32 ? wanted : count;
  Vector<uint64_t> places(stored);
  charge(static_cast<int64_t>(stored));
  for (uint64_t at = 0; at < stored; ++at) places[at] = at;
  Map<uint64_t, uint64_t> far_places;
  for (uint64_t at = 0; at < wanted; ++at) {
    const uint64_t other = at + dice.roll(count - at);
    if (other >= stored) charge(8 * price::kAllocation);
    std::swap(places[at], other < stored ? places[other] : far_places.try_emplace(other, other).first->second);
  }
  places.resize(wanted);
  return places;
}

// The lines to choose from: texts, or else numbers from `low`.
struct Deck {
  bool read_range(Process& process, std::string_view range) {
    const size_t dash = range.find('-');
    const std::optional<uint64_t> from = parse_unsigned(range.substr(0, dash));
    const std::optional<uint64_t> to = dash == kNowhere ? std::nullopt : parse_unsigned(range.substr(dash + 1));
    if (!from || !to || (*from <= *to) == (*to - *from + 1 == 0)) {
      process.fail("invalid input range: {}", quoted(process, range));
      return false;
    }
    low = *from;
    count = *to - *from + 1;
    return true;
  }

  bool read_lines(Process& process, std::string_view path, const ShufOptions& options, Dice& dice) {
    constexpr uint64_t kLargeFile = 8 << 20;
    const char newline = line_end(options.zero);
    std::optional<Reader> input = open_input(process, path);
    if (!input) return false;
    const Stat stat = input->stream() != nullptr ? input->stream()->stat() : Stat();
    if (options.most != kAll && !options.repeat && (!stat.is_regular() || stat.size > kLargeFile)) {
      sample(*input, options.most, newline, dice);
    } else {
      while (!input->at_end()) {
        split_lines(blocks.emplace_back(whole_lines(*input, newline)), newline, [&](std::string_view line) {
          charge(price::kItem);
          lines.push_back(line);
        });
      }
    }
    check_input(process, *input, path);
    count = lines.size();
    return process.status() == 0;
  }

  // Keeps only `size` lines, each line of the input as likely as any other.
  void sample(Reader& input, uint64_t size, char newline, Dice& dice) {
    std::string_view line;
    for (uint64_t seen = 0;; ++seen) {
      const uint64_t place = seen < size ? seen : dice.roll(seen + 1);
      if (!input.line(line, newline)) break;
      if (seen < size) blocks.emplace_back();
      if (place < size) blocks[place] = Bytes(line);
    }
    lines.assign(blocks.begin(), blocks.end());
  }

  Vector<Bytes> blocks;
  Vector<std::string_view> lines;
  uint64_t low = 0;
  uint64_t count = 0;
};

void write_number(Writer& out, uint64_t number, char delimiter) {
  constexpr size_t kDigits = 20;
  char* room = out.reserve(kDigits);
  out.commit(std::to_chars(room, room + kDigits, number).ptr);
  out.put(delimiter);
}

Status run_shuf(Process& process, const ShufOptions& options, Operands operands) {
  if (options.echo && options.range) return usage_error(process, "cannot combine -e and -i options");
  const size_t most_operands = options.range ? 0 : 1;
  if (!options.echo && operands.size() > most_operands) return extra_operand(process, operands[most_operands]);
  Dice dice(process);
  Deck deck;
  if (options.source && !dice.use(*options.source)) return process.status();
  if (options.echo) {
    deck.lines.assign(operands.begin(), operands.end());
    deck.count = operands.size();
  } else if (options.range
                 ? !deck.read_range(process, *options.range)
                 : options.most > 0 && !deck.read_lines(process, or_standard_input(operands)[0], options, dice)) {
    return process.status();
  }
  if (options.repeat && deck.count == 0 && options.most > 0) return process.fail("no lines to repeat");
  const Vector<uint64_t> order =
      options.repeat ? Vector<uint64_t>() : draw(dice, deck.count, std::min(deck.count, options.most));
  Output output(process);
  if (process.status() != 0 || !output.open(options.output)) return process.status();
  for (uint64_t at = 0; at < (options.repeat ? options.most : order.size()); ++at) {
    charge(price::kItem);
    const uint64_t index = options.repeat ? dice.roll(deck.count) : order[at];
    if (process.status() != 0 || failed(output.writer().error())) break;
    if (constexpr size_t kAhead = 8; !options.range && at + 2 * kAhead < order.size()) {
      __builtin_prefetch(&deck.lines[order[at + 2 * kAhead]]);
      __builtin_prefetch(deck.lines[order[at + kAhead]].data());
    }
    if (options.range) write_number(output.writer(), deck.low + index, line_end(options.zero));
    else output.writer().line(deck.lines[index], line_end(options.zero));
  }
  return output.finish();
}

}  // namespace

extern constexpr Utility kShuf = utility<run_shuf, kShufOptions>("shuf", "[FILE]", "print lines in a random order");

}  // namespace fuelsh
