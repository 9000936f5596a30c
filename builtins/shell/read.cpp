// read and mapfile. They take no more from a descriptor than they use, so the next command reads on from there.
#include <algorithm>
#include <charconv>

#include "builtins/support/flags.h"
#include "builtins/support/signalled_input.h"
#include "runtime/base/escapes.h"
#include "runtime/base/read_float.h"
#include "runtime/expand/separators.h"

namespace fuelsh {
namespace {

constexpr Status kTimedOut = 128 + kSigAlarm;

struct LineRequest {
  std::optional<char> delimiter = '\n';
  size_t most = SIZE_MAX;  // characters
  bool raw = true;
  bool utf8 = true;
  Nanoseconds deadline = kNever;
};

struct Line {
  Bytes text;
  Vector<size_t> escaped;  // the offsets of bytes that a backslash protected
  bool complete = false;
  Errno error = Errno::Ok;
};

// For backslashes, counts and NULs. Gives how much of the chunk it took.
class SlowScan {
 public:
  SlowScan(const LineRequest& request, Line& line) : request_(request), line_(line) {}

  size_t take(std::string_view chunk) {
    size_t at = 0;
    while (at < chunk.size() && !line_.complete) {
      owe(2 * price::kStep);
      const char c = chunk[at++];
      if (std::exchange(after_backslash_, false)) {
        if (c == '\n') continue;
        line_.escaped.push_back(line_.text.size());
      } else if (c == '\\' && !request_.raw) {
        after_backslash_ = true;
        continue;
      } else if (c == request_.delimiter) {
        line_.complete = true;
        break;
      }
      if (c == '\0') continue;
      *line_.text.extend(1) = c;
      const auto byte = static_cast<unsigned char>(c);
      if (request_.utf8 && byte >= 0xC2) owed_bytes_ = byte >= 0xF0 ? 3 : byte >= 0xE0 ? 2 : 1;
      else if (owed_bytes_ > 0) owed_bytes_ = byte >= 0x80 ? owed_bytes_ - 1 : 0;
      line_.complete = owed_bytes_ == 0 && ++count_ == request_.most;
    }
    return at;
  }
  bool idle() const { return !after_backslash_ && request_.most == SIZE_MAX; }

 private:
  const LineRequest& request_;
  Line& line_;
  size_t count_ = 0;
  int owed_bytes_ = 0;
  bool after_backslash_ = false;
};

Line read_line(Stream& input, const LineRequest& request) {
  Line line;
  SlowScan scan(request, line);
  for (line.complete = request.most == 0; !line.complete;) {
    Result<Bytes> chunk = input.read(Stream::kChunk, request.deadline);
    line.error = chunk.error();
    if (chunk->empty()) break;
    const size_t end = scan.idle() && request.delimiter ? chunk->view().find(*request.delimiter) : kNowhere;
    const std::string_view part = scan.idle() ? chunk->view().substr(0, end) : "";
    size_t used = 0;
    owe_bytes(2 * part.size(), price::kScan);
    if (scan.idle() && !contains(part, '\0') && (request.raw || !contains(part, '\\'))) {
      if (line.text.empty()) line.text = chunk->slice(0, part.size());
      else line.text.append(part);
      line.complete = end != kNowhere;
      used = part.size() + static_cast<size_t>(line.complete);
    } else {
      used = scan.take(*chunk);
    }
    chunk->remove_prefix(used);
    if (!chunk->empty()) input.unread(*chunk);
  }
  return line;
}

class LineSplitter {
 public:
  LineSplitter(Shell& shell, const Line& line)
      : separators_(shell), line_(line), text_(line.text), keeps_escaped_(shell.is_dash()) {
    charge_bytes(text_.size(), price::kByteLoop);
    at_ = after_whitespace<true>(0);
  }

  bool done() const { return at_ == text_.size(); }
  Value field() { return line_.escaped.empty() ? field<false>() : field<true>(); }

  template <bool kEscapes>
  Value field() {
    const size_t start = at_;
    size_t at = separators_.find(text_, start);
    while (kEscapes && at < text_.size() && is_escaped(at)) at = separators_.find(text_, at + 1);
    const std::string_view found(text_.data() + start, at - start);
    at = after_whitespace<kEscapes>(at);
    if (at < text_.size()) at += kEscapes ? separator_at(at) : separators_.length_at(text_, at);
    at_ = after_whitespace<kEscapes>(at);
    return Value::parsed(found);
  }

  // The last name gets all that is left; but if that is one field, without the separator after it.
  Value remainder() {
    const size_t start = at_;
    if (Value only = field(); done()) return only;
    size_t end = text_.size();
    while (end > start + 1 && separators_.is_whitespace(text_[end - 1]) && !(keeps_escaped_ && is_escaped(end - 1)))
      --end;
    return Value(text_.substr(start, end - start));
  }

 private:
  bool is_escaped(size_t at) const { return !line_.escaped.empty() && std::ranges::binary_search(line_.escaped, at); }
  size_t separator_at(size_t at) const {
    const size_t length = separators_.length_at(text_, at);
    return length != 0 && is_escaped(at) ? 0 : length;
  }
  template <bool kEscapes>
  size_t after_whitespace(size_t at) const {
    while (at < text_.size() && separators_.is_whitespace(text_[at]) && !(kEscapes && is_escaped(at))) ++at;
    return at;
  }

  Separators separators_;
  const Line& line_;
  std::string_view text_;
  bool keeps_escaped_;  // blanks at the end, which bash drops like any other
  size_t at_ = 0;
};

// False, after saying so, if the option was given and is no count.
[[gnu::noinline]] bool read_given_count(Shell& shell, const Flags& flags, char letter, std::string_view what,
                                        int64_t& count) {
  const std::optional<std::string_view> text = flags.value(letter);
  if (text) count = parse_integer(trim_space(*text)).value_or(-1);
  if (text && count < 0) shell.process.warn("{}: invalid {}", *text, what);
  return !text || count >= 0;
}

bool read_count(Shell& shell, const Flags& flags, char letter, std::string_view what, int64_t& count) {
  return !flags[letter] || read_given_count(shell, flags, letter, what, count);
}

Ref<Stream> input_of(Shell& shell, const Flags& flags) {
  int64_t fd = 0;
  if (!read_count(shell, flags, 'u', "file descriptor specification", fd)) return nullptr;
  Ref<Stream> input(shell.process.descriptors[static_cast<int>(std::min<int64_t>(fd, INT32_MAX))]);
  if (!input && !shell.is_dash())
    shell.process.warn(fmt::runtime(flags['u'] ? "{}: invalid file descriptor: {}" : "read error: {}: {}"), fd,
                       describe(Errno::BadDescriptor));
  return SignalledInput::around(shell, std::move(input));
}

char delimiter_of(const Flags& flags) {
  const std::string_view text = flags.value('d').value_or("\n");
  return text.empty() ? '\0' : text[0];
}

// The variable for read -a or mapfile, which must be able to be an indexed array.
std::optional<Slot> array_named(Shell& shell, std::string_view name) {
  if (!is_name(name)) {
    shell.process.warn("`{}': not a valid identifier", name);
    return std::nullopt;
  }
  Reference reference{shell.slot_of(name)};
  if (!shell.variables.follow(reference)) return std::nullopt;
  if (shell.variable(reference.slot).has(Variable::kAssociative)) {
    shell.process.warn("{}: not an indexed array", name);
    return std::nullopt;
  }
  return reference.slot;
}

bool assign_fields(Shell& shell, const Flags& flags, const Line& line) {
  const Arguments names = flags.operands;
  if (const std::optional<std::string_view> name = flags.value('a')) {
    const std::optional<Slot> slot = array_named(shell, *name);
    const Ref<Array> items = make<Array>();
    if (flags['N'] && !line.text.empty()) items->push(Value(line.text.view()));
    for (LineSplitter fields(shell, line); !flags['N'] && !fields.done(); charge(price::kItem))
      items->push(fields.field());
    return slot && shell.variables.replace_array(*slot, items);
  }
  if (names.empty()) return shell.assign(slot::kReply, Value::parsed(line.text));
  LineSplitter fields(shell, line);
  for (Value& name : names) {
    Value value = flags['N']               ? Value(&name == names.data() ? line.text.view() : "")
                  : &name == &names.back() ? fields.remainder()
                                           : fields.field();
    if (!shell.variables.assign_named(name, std::move(value))) return false;
  }
  return true;
}

// Negative if it is no length of time.
double seconds_in(std::string_view text) {
  double seconds = -1;
  const char* end = text.data() + text.size();
  return read_float(text.data(), end, seconds, std::chars_format::fixed).ptr == end && seconds >= 0 ? seconds : -1;
}

Status run_read(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "ersa:d:i:n:N:p:t:u:");
  if (!flags) return kUsageStatus;
  int64_t most = -1;
  if (!read_count(shell, flags, flags['N'] ? 'N' : 'n', "number", most)) return 1;
  LineRequest request{flags['N'] ? std::nullopt : std::optional(delimiter_of(flags)), static_cast<size_t>(most),
                      flags['r'], shell.state.utf8};
  double seconds = -1;
  if (const std::optional<std::string_view> text = flags.value('t')) {
    seconds = text->empty() ? 0 : seconds_in(*text);
    if (seconds < 0) return shell.process.fail("{}: invalid timeout specification", *text);
  } else if (shell.variable(slot::kTmout).exists() && !shell.is_dash()) {
    seconds = seconds_in(shell.read(slot::kTmout).str());
    if (seconds == 0) seconds = -1;
  }
  if (seconds >= 0)
    request.deadline = later(shell.process.now(), static_cast<Nanoseconds>(std::min(seconds, 4e9) * kSecond));
  const Ref<Stream> input = input_of(shell, flags);
  if (!input) return 1;
  if (seconds == 0) {
    shell.process.scheduler().yield();
    return input->ready() ? 0 : 1;
  }
  if (flags['p'] && input->is_terminal()) shell.process.write_error(flags.value('p').value_or(""));

  const Line line = read_line(*input, request);
  if (line.error == Errno::Interrupted) return SignalledInput::interrupted_status(shell);
  if (failed(line.error) && line.error != Errno::TimedOut && !shell.is_dash())
    return shell.process.fail("read error: {}: {}", flags.value('u').value_or("0"), describe(line.error));
  if (!assign_fields(shell, flags, line)) return 1;
  return line.error == Errno::TimedOut ? kTimedOut : line.complete ? 0 : 1;
}

Status run_mapfile(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "td:n:O:s:u:C:c:");
  if (!flags) return kUsageStatus;
  int64_t most = 0;
  int64_t index = 0;
  int64_t skipped = 0;
  int64_t quantum = 5000;
  if (!read_count(shell, flags, 'n', "line count", most) || !read_count(shell, flags, 'O', "array origin", index) ||
      !read_count(shell, flags, 's', "line count", skipped) ||
      !read_count(shell, flags, 'c', "callback quantum", quantum)) {
    return 1;
  }
  if (quantum == 0) return shell.process.fail("0: invalid callback quantum");
  Reader input(input_of(shell, flags));
  const std::optional<Slot> slot = array_named(shell, flags.operands.empty() ? "MAPFILE" : flags.operands[0].str());
  if (input.stream() == nullptr || !slot || !shell.variables.assign_array(*slot, {}, flags['O'])) return 1;

  const char delimiter = delimiter_of(flags);
  std::string_view text;
  for (int64_t count = 0; (most == 0 || count < most) && shell.flow == Flow::None && input.line(text, delimiter);) {
    if (skipped-- > 0) continue;
    Value item(text.substr(0, text.find('\0')));
    if (!flags['t'] && input.terminated() && delimiter != '\0' && item.view().size() == text.size())
      item.append({&delimiter, 1});
    if (++count % quantum == 0 && flags['C']) {
      String command = formatted("{} {} ", flags.value('C').value_or(""), index);
      quote_verbatim(item.view(), command);
      input.hand_back();
      shell.eval(command);
    }
    charge(price::kAllocation);
    if (!shell.variables.assign({*slot, Value::of(index)}, std::move(item))) return 1;
    index += static_cast<int64_t>(index < INT64_MAX);
  }
  input.hand_back();
  return input.error() == Errno::Interrupted ? SignalledInput::interrupted_status(shell) : 0;
}

constexpr std::string_view kMapfileUsage =
    "[-d delim] [-n count] [-O origin] [-s count] [-t] [-u fd] [-C callback] [-c quantum] [array]";

}  // namespace

extern constexpr Builtin kRead{
    "read", run_read,
    "[-ers] [-a array] [-d delim] [-i text] [-n nchars] [-N nchars] [-p prompt] [-t timeout] [-u fd] [name ...]",
    "read a line and split it into variables"};
extern constexpr Builtin kMapfile{"mapfile", run_mapfile, kMapfileUsage, "read lines into an array"};
extern constexpr Builtin kReadarray{"readarray", run_mapfile, kMapfileUsage, "the same as mapfile"};

}  // namespace fuelsh
