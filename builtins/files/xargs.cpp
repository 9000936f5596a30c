#include <algorithm>
#include "builtins/files/command_line.h"
#include "builtins/files/dialogue.h"
#include "runtime/base/escapes.h"
#include "runtime/process/spawn.h"

namespace fuelsh {
namespace {

using namespace files;

constexpr Status kSomeCommandFailed = 123;
constexpr Status kCommandGaveUp = 124;
constexpr Status kCommandKilled = 125;
constexpr size_t kLargestCommand = 2 << 20;

struct XargsOptions {
  std::optional<char> delimiter;
  OptionValue input;
  OptionValue end_word;
  OptionValue placeholder;
  OptionValue slot_variable;
  size_t most_arguments = 0;  // 0 for any number
  size_t most_lines = 0;
  size_t most_bytes = kCommandBytes;
  size_t most_running = 1;
  bool skip_if_empty = false;
  bool verbose = false;
  bool exact = false;
};

bool parse_count(Process& process, char letter, std::string_view text, int64_t least, size_t& count) {
  const std::optional<int64_t> number = parse_integer(trim_space(text));
  if (!number) usage_error(process, formatted("invalid number \"{}\" for -{} option", text, letter));
  else if (*number < least)
    usage_error(process, formatted("value {} for -{} option should be >= {}", text, letter, least));
  else count = static_cast<size_t>(*number);
  return process.status() == 0;
}

// Of -I, -L and -n the last wins, except that `-I{} -n1` is just -I.
bool set_arguments(XargsOptions& options, Process& process, std::string_view text) {
  if (!parse_count(process, 'n', text, 1, options.most_arguments)) return false;
  options.most_lines = 0;
  if (options.most_arguments > 1) options.placeholder.reset();
  return true;
}

bool set_lines(XargsOptions& options, Process& process, std::string_view text) {
  options.most_arguments = 0;
  options.placeholder.reset();
  return parse_count(process, 'L', text.data() != nullptr ? text : "1", 1, options.most_lines);
}

bool set_placeholder(XargsOptions& options, Process& /*process*/, std::string_view text) {
  options.most_arguments = options.most_lines = 0;
  options.placeholder = text.data() != nullptr ? text : "{}";
  return true;
}

bool set_bytes(XargsOptions& options, Process& process, std::string_view text) {
  return parse_count(process, 's', text, 1, options.most_bytes);
}

bool set_running(XargsOptions& options, Process& process, std::string_view text) {
  return parse_count(process, 'P', text, 0, options.most_running);
}

bool set_delimiter(XargsOptions& options, Process& process, std::string_view text) {
  String decoded;
  decode_escapes(text, EscapeStyle::Format, decoded);
  if (decoded.size() == 1) options.delimiter = decoded[0];
  else process.fail("Invalid input delimiter specification {}: give one character, or one backslash escape", text);
  return decoded.size() == 1;
}

constexpr Option<XargsOptions> kXargsOptions[] = {
    {'0', "null", set_to<&XargsOptions::delimiter, '\0'>, "items end with NUL, and quotes are ordinary"},
    {'a', "arg-file", &XargsOptions::input, "FILE", "read items from FILE, and leave stdin to the command"},
    {'d', "delimiter", set_delimiter, "CHARACTER", "items end with this, and quotes are ordinary"},
    {'E', "", &XargsOptions::end_word, "WORD", "stop reading at this item"},
    {'e', "eof", &XargsOptions::end_word, "[WORD]", "the same as -E"},
    {'I', "", set_placeholder, "TEXT", "run once a line, with the line in place of TEXT"},
    {'i', "replace", set_placeholder, "[TEXT]", "the same; TEXT is {} unless given"},
    {'L', "", set_lines, "COUNT", "use at most this many lines a command"},
    {'l', "max-lines", set_lines, "[COUNT]", "the same; COUNT is 1 unless given"},
    {'n', "max-args", set_arguments, "COUNT", "use at most this many items a command"},
    {'o', "open-tty", kLacking},
    {'P', "max-procs", set_running, "COUNT", "run this many commands side by side; 0 for as many as may be"},
    {'p', "interactive", kLacking},
    {0, "process-slot-var", &XargsOptions::slot_variable, "NAME", "number the running commands in this variable"},
    {'r', "no-run-if-empty", &XargsOptions::skip_if_empty, "with no items, run nothing"},
    {'s', "max-chars", set_bytes, "COUNT", "keep each command within this many bytes"},
    {0, "show-limits", kLacking},
    {'t', "verbose", &XargsOptions::verbose, "show each command on stderr"},
    {'x', "exit", &XargsOptions::exact, "fail if -n's items do not fit in one command"},
};

// Starts commands, and keeps the status that they add up to.
class Launcher {
 public:
  Launcher(Process& process, const XargsOptions& options) : process_(process), options_(options) {}

  bool stopped() const { return status_ > kSomeCommandFailed; }

  void launch(Operands command) {
    // -P0 stays well within the run's limit on tasks, since each command may need several.
    const size_t slots = options_.most_running != 0 ? options_.most_running
                                                    : static_cast<size_t>(process_.scheduler().limits().tasks / 8 + 1);
    const size_t slot = slots > 1 ? free_slot(slots) : 0;
    if (stopped()) return;
    if (options_.verbose) show(command);
    if (name_ != command[0]) name_ = command[0];
    const auto prepare = [&](Process& child) {
      if (!options_.input) child.descriptors.set(0, no_input_);
      if (!options_.slot_variable) return;
      environment_ = OwnedEnvironment(*process_.environment);
      environment_.set(*options_.slot_variable, Decimal(static_cast<int64_t>(slot)));
      child.environment = &environment_;
    };
    if (slots > 1) running_[slot] = start_command(process_, command, prepare).task;
    else record(run_command(process_, command, prepare));
  }

  Status finish() {
    for (const Ref<Task>& task : running_) {
      if (task && process_.scheduler().join(*task)) record(task->status());
    }
    return status_;
  }

 private:
  size_t free_slot(size_t slots) {
    for (;;) {
      for (size_t slot = 0; slot < running_.size(); ++slot) {
        owe(price::kStep);
        if (running_[slot] && running_[slot]->finished()) record(std::exchange(running_[slot], nullptr)->status());
        if (!running_[slot]) return slot;
      }
      if (running_.size() < slots) break;
      process_.scheduler().wait(process_.scheduler().task_ended());
    }
    running_.emplace_back();
    return running_.size() - 1;
  }

  void show(Operands command) {
    String line;
    for (const std::string_view word : command)
      line.append(word == "{}" || word.empty() || needs_quoting(word) ? quoted(word) : String(word)).push_back(' ');
    line.back() = '\n';
    process_.write_error(line);
  }

  bool can_start() const {
    const std::optional<String> path =
        find_program(process_.files, process_.getenv("PATH").value_or(String(kDefaultPath)), name_);
    return path && process_.files.can_run(*process_.files.stat(*path));
  }

  void record(Status status) {
    if (status == 0 || stopped()) return;
    status_ = kSomeCommandFailed;
    if (status == 255) {
      process_.warn("{}: exited with status 255; aborting", name_);
      status_ = kCommandGaveUp;
    } else if (status == 128 + kSigPipe || status == 128 + kSigKill || status == 128 + kSigTerm) {
      process_.warn("{}: terminated by signal {}", name_, status - 128);
      status_ = kCommandKilled;
    } else if ((status == kCannotExecute || status == kNotFound) && !can_start()) {
      status_ = status;
    }
  }

  Process& process_;
  const XargsOptions& options_;
  const Ref<Stream> no_input_ = stream_of({});
  OwnedEnvironment environment_;
  Vector<Ref<Task>> running_;
  String name_;
  Status status_ = 0;
};

// Cuts the input into items, and gathers them into commands.
class Gatherer {
 public:
  Gatherer(Process& process, const XargsOptions& options, Operands command)
      : process_(process),
        options_(options),
        command_(command),
        launcher_(process, options),
        most_bytes_(std::min(options.most_bytes, kLargestCommand)) {
    for (const std::string_view word : command) line_.add(word);
    fixed_bytes_ = line_.bytes();
  }

  Status run(Reader& input) {
    if (fixed_bytes_ > most_bytes_) return process_.fail("cannot fit single argument within argument list size limit");
    for (std::string_view text; !done() && input.line(text, options_.delimiter.value_or('\n'));) {
      if (options_.delimiter) add(text.substr(0, text.find('\0')));
      else if (!split(text.substr(0, text.find('\0')))) continue;
      if (options_.most_lines != 0 && ++lines_ == options_.most_lines) launch();
    }
    if (!item_.empty() && !done()) add(std::string_view(item_).substr(0, item_.size() - 1));
    const bool runs_empty = !launched_ && !options_.skip_if_empty && !options_.placeholder && process_.status() == 0;
    if (items() > 0 || runs_empty) launch();
    const Status status = launcher_.finish();
    return process_.status() != 0 ? process_.status() : status;
  }

 private:
  bool done() const { return ended_ || launcher_.stopped() || process_.status() != 0; }
  size_t items() const { return options_.placeholder ? 0 : line_.count() - command_.size(); }

  // Whether the line counts for -L: it has an item, and does not run on by ending in a blank.
  bool split(std::string_view text) {
    charge_bytes(text.size(), price::kByteLoop);
    const bool counts = !text.empty() && !is_blank(text.back());
    bool started = !item_.empty();
    while (!text.empty() && !done()) {
      const bool blanks_separate = !started || !options_.placeholder;
      if (is_space(text[0]) && (!started || (blanks_separate && is_blank(text[0])))) {
        if (std::exchange(started, false)) end_item();
        text.remove_prefix(1);
        continue;
      }
      started = true;
      if (!take_piece(text)) return false;
    }
    if (started && !done()) end_item();
    return counts;
  }

  // Moves a quotation, an escape or a run of plain characters to the item. False if that did not end on this line.
  bool take_piece(std::string_view& text) {
    const auto is_special = [](char c) { return c == '\\' || c == '\'' || c == '"' || is_blank(c); };
    const char first = text[0];
    size_t end = 1;
    owe(price::kStep);
    if (first == '\\') {
      item_ += text.size() > 1 ? text[end++] : '\n';
      if (text.size() == 1) return false;
    } else if (first == '\'' || first == '"') {
      if ((end = text.find(first, 1)) == kNowhere) {
        if (items() > 0) launch();
        process_.fail("unmatched {} quote; by default quotes are special to xargs unless you use the -0 option",
                      first == '"' ? "double" : "single");
        return false;
      }
      item_ += text.substr(1, end++ - 1);
    } else {
      while (end < text.size() && !is_special(text[end])) ++end;
      item_ += text.substr(0, end);
    }
    text.remove_prefix(end);
    return true;
  }

  void end_item() {
    ended_ = !item_.empty() && options_.end_word == std::string_view(item_);
    if (!ended_) add(item_);
    item_.clear();
  }

  void add(std::string_view item) {
    if (fixed_bytes_ + item.size() >= most_bytes_) {
      process_.fail("argument line too long");
    } else if (options_.placeholder) {
      line_.shorten(1);
      for (const std::string_view word : command_.subspan(1)) line_.add_replacing(word, *options_.placeholder, item);
      launch();
    } else if (line_.bytes() + item.size() >= most_bytes_ &&
               (options_.most_lines != 0 || (options_.exact && options_.most_arguments != 0))) {
      process_.fail("argument list too long");
      line_.shorten(command_.size());
    } else {
      if (line_.bytes() + item.size() >= most_bytes_) launch();
      line_.add(item);
      if (items() == options_.most_arguments) launch();
    }
  }

  void launch() {
    launcher_.launch(line_.words());
    line_.shorten(command_.size());
    launched_ = true;
    lines_ = 0;
  }

  Process& process_;
  const XargsOptions& options_;
  Operands command_;
  Launcher launcher_;
  CommandLine line_;
  String item_;
  size_t most_bytes_;
  size_t fixed_bytes_ = 0;
  size_t lines_ = 0;
  bool launched_ = false;
  bool ended_ = false;
};

Status run_xargs(Process& process, XargsOptions& options, Operands command) {
  static constexpr std::string_view kEcho[] = {"echo"};
  if (options.input == "-") options.input.reset();
  Result<Reader> input = process.open_reader(options.input.value_or("-"));
  if (!input)
    return process.fail("Cannot open input file {}: {}", curly(process, options.input.value_or("-")),
                        describe(input.error()));
  return Gatherer(process, options, command.empty() ? Operands(kEcho) : command).run(*input);
}

}  // namespace

extern constexpr Utility kXargs = utility<run_xargs, kXargsOptions>(
    "xargs", "[COMMAND [ARGUMENT]...]", "run a command with arguments read from stdin",
    {.compatible = "GNU findutils 4.9", .options_first = true});

}  // namespace fuelsh
