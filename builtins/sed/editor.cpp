// Runs a compiled script over the input.
#include "builtins/sed/rewrite.h"
#include "builtins/sed/streams.h"
#include "runtime/io/pipe.h"
#include "runtime/process/spawn.h"

namespace fuelsh::sed {
namespace {

using Kind = Address::Kind;
using Range = Command::Range;

class Editor {
 public:
  Editor(Process& process, Script& script, const Settings& settings, Operands paths)
      : process_(process),
        script_(script),
        settings_(settings),
        streams_(process, settings, paths),
        quiet_(settings.quiet || script.quiet) {}

  Status run() {
    if (!open_files()) return kInputOutputError;
    Outcome outcome = Outcome::Delete;
    while (outcome == Outcome::Restart || start_cycle()) {
      outcome = run_commands();
      if (broken_) return process_.status();
      if (!quiet_ && (outcome == Outcome::Print || outcome == Outcome::Quit)) print(streams_.output);
      if (outcome == Outcome::QuitSilently) break;
      if (outcome == Outcome::Quit) streams_.output.settled();
      if (outcome != Outcome::Restart && !appended_.empty()) write_appended();
      if (settings_.unbuffered) flush();
      if (outcome == Outcome::Quit) break;
    }
    flush();
    streams_.finish();
    return streams_.status != 0 ? streams_.status : exit_status_;
  }

 private:
  enum class Outcome : uint8_t { Print, Delete, Restart, Quit, QuitSilently };
  struct Appended {
    const Command* command;
    String line;  // of R
  };

  bool open_files() {
    writers_.reserve(script_.outputs.size());
    for (const String& path : script_.outputs) {
      const bool is_out = path == "/dev/stdout";
      Result<Writer> writer = is_out                  ? Writer()
                              : path == "/dev/stderr" ? Writer(Ref(process_.descriptors[2]))
                                                      : process_.open_writer(path);
      if (!writer) {
        process_.warn("couldn't open file {}: {}", path, describe(writer.error()));
        return false;
      }
      writers_.push_back(std::move(*writer));
      outputs_.push_back({is_out ? &process_.out() : &writers_.back(), settings_.delimiter});
    }
    return true;
  }

  void flush() {
    process_.out().flush();
    for (Writer& writer : writers_) {
      charge(price::kStep);
      if (!failed(writer.flush()) || streams_.status == kInputOutputError) continue;
      process_.warn("couldn't write: {}", describe(writer.error()));
      streams_.status = kInputOutputError;
    }
  }

  // A file that cannot be read is an empty one, for r and R.
  Reader open_quietly(std::string_view path) {
    flush();
    Result<Reader> reader = process_.open_reader(path == "/dev/stdin" ? "-" : path);
    return std::move(*reader);
  }

  void rewind() {
    charge(static_cast<int64_t>(script_.commands.size()) * price::kStep);
    for (Command& command : script_.commands)
      command.range = command.from.kind == Kind::Line && command.from.number == 0 ? Range::Open : Range::Waiting;
    readers_.clear();
    hold_.clear();
  }

  bool start_cycle() {
    std::string_view line;
    if (!streams_.read(line, pattern_.terminated)) return false;
    charge(price::kItem);
    pattern_.borrow(line);
    replaced_ = false;
    if (streams_.line_number == 1) [[unlikely]]
      rewind();
    return true;
  }

  // For n and N, once it is known that a line follows.
  void read_next(bool append) {
    if (!appended_.empty()) write_appended();
    if (append) pattern_.append(settings_.delimiter);
    else pattern_.clear();
    std::string_view line;
    streams_.read(line, pattern_.terminated);
    pattern_.append(line);
    replaced_ = false;
    charge_bytes(line.size(), price::kCopy);
  }

  const Regex* resolve(const Ref<Regex>& regex) {
    if (regex) last_regex_ = regex.get();
    if (last_regex_ == nullptr && !std::exchange(broken_, true))
      process_.fail("-e expression #1, char 0: no previous regular expression");
    return last_regex_;
  }

  bool matches(const Address& address) {
    const uint64_t line = streams_.line_number;
    switch (address.kind) {
      case Kind::Line: return line == address.number;
      case Kind::Stride: return line >= address.number && (line - address.number) % address.step == 0;
      case Kind::Last: return streams_.at_last_line();
      default: {
        const Regex* regex = resolve(address.regex);
        return regex != nullptr && regex->matches(pattern_.view());
      }
    }
  }

  bool in_range(Command& command) {
    const uint64_t line = streams_.line_number;
    const Address& to = command.to;
    if (command.range != Range::Open) {
      // A jump may have passed over the first line, and the range starts all the same.
      const bool numbered = command.from.kind == Kind::Line;
      if (numbered ? command.range == Range::Closed || line < command.from.number : !matches(command.from))
        return false;
      command.range = Range::Open;
      if (to.kind == Kind::Pattern) return true;
      command.range_end = to.kind == Kind::Line ? to.number : line;
      if (to.kind == Kind::Plus) command.range_end += to.number;
      if (to.kind == Kind::Multiple && to.number > 0) command.range_end += to.number - line % to.number;
      if (to.kind == Kind::Line && line > to.number) {
        command.range = Range::Closed;
        return !numbered || line == command.from.number;
      }
    }
    const bool by_number = to.kind == Kind::Line || to.kind == Kind::Plus || to.kind == Kind::Multiple;
    if (by_number ? line >= command.range_end : matches(to)) command.range = Range::Closed;
    return to.kind != Kind::Line || line <= command.range_end;
  }

  bool selects(Command& command) {
    if (command.from.kind == Kind::None) return true;
    if (command.to.kind != Kind::None) return in_range(command);
    return reads_before_first_line(command) ? streams_.line_number == 1 : matches(command.from);
  }
  static bool reads_before_first_line(const Command& command) {
    return command.name == 'r' && command.from.kind == Kind::Line && command.from.number == 0 &&
           command.to.kind == Kind::None;
  }

  void print(Output& output) {
    owe(price::kStep);
    output.line(pattern_.view(), pattern_.terminated);
  }
  void print_first_line(Output& output) {
    const size_t end = pattern_.view().find(settings_.delimiter);
    output.line(pattern_.view().substr(0, end), end != kNowhere || pattern_.terminated);
  }
  void print_text(std::string_view text) {
    if (!text.empty()) streams_.output.line(text.substr(0, text.size() - 1), true);
  }

  void copy_file(std::string_view path) {
    Writer& out = streams_.output.settled();
    Reader reader = open_quietly(path);
    for (Bytes chunk = reader.chunk(); !chunk.empty(); chunk = reader.chunk()) out.write(chunk);
  }

  void write_appended() {
    for (const auto& [command, line] : appended_) {
      charge(price::kItem);
      if (command->name == 'r') copy_file(command->text);
      else streams_.output.settled().write(command->name == 'a' ? command->text : line);
    }
    appended_.clear();
  }

  void append_line_of_file(const Command& command) {
    readers_.resize(script_.inputs.size());
    std::optional<Reader>& reader = readers_[command.file];
    if (!reader) reader = open_quietly(script_.inputs[command.file]);
    std::string_view line;
    if (!reader->line(line, settings_.delimiter)) return;
    appended_.push_back({&command, String(line)});
    if (reader->terminated()) appended_.back().line += settings_.delimiter;
  }

  Bytes output_of(std::string_view shell_command) {
    flush();
    const Ref<Pipe> pipe = make<Pipe>(process_.scheduler(), SIZE_MAX);
    pipe->hold_for_capture();
    const std::string_view words[] = {"/bin/sh", "-c", shell_command};
    run_command(process_, words, [&](Process& child) { child.descriptors.set(1, pipe->open(false, true)); });
    return pipe->take_capture();
  }

  void execute_pattern_space() {
    Bytes result = output_of(pattern_.view());
    if (result.view().ends_with(settings_.delimiter)) result.remove_suffix(1);
    pattern_.clear();
    pattern_.append(result.view());
  }

  void replace(const Command& command) {
    const Substitution& substitution = script_.substitutions[command.operand];
    const Regex* regex = resolve(substitution.regex);
    if (regex == nullptr || !substitute(substitution, *regex, pattern_.view(), settings_.utf8, scratch_)) return;
    pattern_.swap_text(scratch_);
    replaced_ = true;
    if (substitution.print_command) print(streams_.output);
    if (substitution.execute) execute_pattern_space();
    if (substitution.print) print(streams_.output);
    if (command.file != kNowhere) print(outputs_[command.file]);
  }

  void transfer(const Space& from, Space& to, bool append) const {
    charge(2 * price::kStep + current_meter->fuel_for(from.size(), price::kCopy));
    if (append) to.append(settings_.delimiter);
    else to.clear();
    to.terminated = from.terminated;
    to.append(from.view());
  }

  // The commands that neither jump nor end the cycle.
  void perform(const Command& command) {
    Output& output = streams_.output;
    switch (command.name) {
      case 'p': return print(output);
      case 'P': return print_first_line(output);
      case 'w': return print(outputs_[command.file]);
      case 'W': return print_first_line(outputs_[command.file]);
      case 'g':
      case 'G': return transfer(hold_, pattern_, command.name == 'G');
      case 'h':
      case 'H': return transfer(pattern_, hold_, command.name == 'H');
      case 'x':
        pattern_.own();
        pattern_.swap_text(hold_);
        return std::swap(pattern_.terminated, hold_.terminated);
      case 'y': return transliterate(script_.transliterations[command.operand], pattern_);
      case 'z': return pattern_.clear();
      case 'i': return print_text(command.text);
      case 'l': return list_unambiguously(pattern_.view(), command.operand, settings_.delimiter, output.settled());
      case '=': return output.line(Decimal(static_cast<int64_t>(streams_.line_number)), true);
      case 'F': return output.line(streams_.path, true);
      case 'R': return append_line_of_file(command);
      case 'e':
        if (!command.text.empty()) return output.settled().write(output_of(command.text));
        pattern_.terminated = true;
        return execute_pattern_space();
      default:  // a and r
        if (reads_before_first_line(command)) return copy_file(command.text);
        appended_.push_back({&command, {}});
    }
  }

  Outcome run_commands() {
    const std::span<Command> commands = script_.commands;
    for (size_t at = 0; at < commands.size() && !broken_;) {
      Command& command = commands[at++];
      charge(2 * price::kStep);
      if (selects(command) == command.negated) {
        if (command.name == '{') at = command.operand;
        continue;
      }
      switch (command.name) {
        case '{': break;
        case 's': replace(command); break;
        case 'b': at = command.operand; break;
        case 't':
        case 'T':
          if (std::exchange(replaced_, false) == (command.name == 't')) at = command.operand;
          break;
        case 'c':
          if (command.to.kind == Kind::None || command.range != Range::Open) print_text(command.text);
          return Outcome::Delete;
        case 'd': return Outcome::Delete;
        case 'D': {
          const size_t end = pattern_.view().find(settings_.delimiter);
          if (end == kNowhere) return Outcome::Delete;
          charge_bytes(end, price::kScan);
          pattern_.remove_prefix(end + 1);
          return Outcome::Restart;
        }
        case 'n':
        case 'N':
          if (streams_.at_last_line())
            return command.name == 'N' && settings_.posixly_correct ? Outcome::Delete : Outcome::Print;
          if (command.name == 'n' && !quiet_) print(streams_.output);
          read_next(command.name == 'N');
          break;
        case 'q':
        case 'Q':
          exit_status_ = static_cast<Status>(command.operand & 0xFF);
          return command.name == 'q' ? Outcome::Quit : Outcome::QuitSilently;
        default: perform(command);
      }
    }
    return Outcome::Print;
  }

  Process& process_;
  Script& script_;
  const Settings& settings_;
  Streams streams_;
  Space pattern_;
  Space hold_;
  Space scratch_;
  Vector<Appended> appended_;
  Vector<Writer> writers_;
  Vector<Output> outputs_;
  Vector<std::optional<Reader>> readers_;
  const Regex* last_regex_ = nullptr;
  Status exit_status_ = 0;
  bool quiet_;
  bool replaced_ = false;
  bool broken_ = false;
};

}  // namespace

Status edit(Process& process, Script& script, const Settings& settings, Operands paths) {
  return Editor(process, script, settings, paths).run();
}

}  // namespace fuelsh::sed
