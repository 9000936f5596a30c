#include "builtins/awk/channels.h"

#include <algorithm>

#include "builtins/awk/array.h"

namespace fuelsh::awk {
namespace {

constexpr std::string_view kStandardNames[] = {"/dev/stderr", "/dev/fd/2", "/dev/stdout", "/dev/fd/1", "-"};

// 0 for any other name.
unsigned standard_name_bit(std::string_view name) {
  const auto* found = std::ranges::find(kStandardNames, name);
  return found != std::end(kStandardNames) ? 1U << (found - kStandardNames) : 0;
}

// On Linux, whatever this was built for.
int number_of(Errno error) {
  using enum Errno;
  static constexpr std::pair<Errno, int> kNumbers[] = {{Ok, 0},           {NotPermitted, 1},  {NotFound, 2},
                                                       {NoDevice, 6},     {BadDescriptor, 9}, {AccessDenied, 13},
                                                       {Exists, 17},      {NotDirectory, 20}, {IsDirectory, 21},
                                                       {Invalid, 22},     {TooManyOpen, 24},  {TooLarge, 27},
                                                       {NoSpace, 28},     {ReadOnly, 30},     {BrokenPipe, 32},
                                                       {NameTooLong, 36}, {LinkLoop, 40},     {LinkNotFollowed, 40},
                                                       {TimedOut, 110}};
  constexpr int kInputOutputError = 5;
  const auto* found = std::ranges::find(kNumbers, error, &std::pair<Errno, int>::first);
  return found != std::end(kNumbers) ? found->second : kInputOutputError;
}

}  // namespace

void Channels::note_error(std::string_view message, int number) {
  special(Special::Errno) = Cell(message);
  Cell& information = special(Special::ProcInfo);
  if (information.is_array()) information.array().at("errno").set(number);
}

void Channels::note_error(Errno error) { note_error(failed(error) ? describe(error) : "", number_of(error)); }

Channels::Table& Channels::table(Redirection redirection) {
  switch (redirection) {
    case Redirection::Read: return tables_[0];
    case Redirection::FromCommand: return tables_[1];
    case Redirection::ToCommand: return tables_[2];
    case Redirection::Coprocess: return tables_[3];
    default: return tables_[4];
  }
}

const Cell* Channels::setting(std::string_view name, std::string_view what) const {
  if (!program_.mentions(Special::ProcInfo)) return nullptr;
  const Cell key(
      formatted("{}{}{}", name, name.empty() ? "" : TextOf(special(Special::Subsep), number_format_).view(), what));
  return as_array(special(Special::ProcInfo)).find(Key(key, number_format_));
}

void Channels::limit_wait(Input& input, std::string_view name) const {
  const Cell* milliseconds = setting(name, "READ_TIMEOUT");
  const int64_t wanted = milliseconds != nullptr ? to_integer(milliseconds->number()) : 0;
  input.limit_wait(process_.scheduler(), std::clamp<int64_t>(wanted, 0, INT32_MAX) * (kSecond / 1000));
}

bool Channels::survives_errors(std::string_view name) const {
  return setting("", "NONFATAL") != nullptr || setting(name, "NONFATAL") != nullptr;
}

Writer& Channels::refuse_output(std::string_view name, Errno error, std::string_view message) {
  if (!survives_errors(name)) fatal(message);
  note_error(error);
  return discarded_;
}

// A command that stops reading is an error to report, and must not end awk by a signal.
void Channels::ignore_broken_pipes(bool ignore) {
  uint64_t& ignored = process_.signals.ignored;
  if (ignore ? (ignored & signal_bit(kSigPipe)) != 0 : !ignoring_broken_pipes_) return;
  ignored ^= signal_bit(kSigPipe);
  ignoring_broken_pipes_ = ignore;
}

Writer* Channels::standard_output(std::string_view name) {
  const unsigned bit = standard_name_bit(name);
  if (bit == 0) return nullptr;
  if (bit >= standard_name_bit("/dev/stdout")) return &process_.out();
  if (error_output_.stream() == nullptr) error_output_.rebind(Ref(process_.descriptors[2]));
  return &error_output_;
}

Writer& Channels::output(Redirection redirection, std::string_view name) {
  charge(price::kItem);
  if (const auto* open = table(redirection).find(name)) {
    if ((*open)->writer.stream() != nullptr) return (*open)->writer;
    return refuse_output(name, Errno::BadDescriptor, "attempt to write to closed write end of two-way pipe");
  }
  if (allowed_) fatal("redirection not allowed in sandbox mode");
  if (name.empty()) fatal("expression for redirection has null string value");
  if (redirection >= Redirection::ToCommand) return start(redirection, name).writer;
  standard_names_used_ |= standard_name_bit(name);
  if (Writer* standard = standard_output(name)) return *standard;
  Result<Writer> file = process_.open_writer(name, redirection == Redirection::Append ? Open::Append : Open::Truncate);
  if (!file)
    return refuse_output(name, file.error(), formatted("cannot redirect to `{}': {}", name, describe(file.error())));
  auto channel = std::make_unique<Channel>();
  channel->writer = std::move(*file);
  return (table(redirection)[name] = std::move(channel))->writer;
}

Result<Reader> Channels::open_file(std::string_view path) {
  if (allowed_ && path != "-") {
    charge(static_cast<int64_t>(allowed_->size()));
    if (std::ranges::find(*allowed_, path) == allowed_->end())
      fatal(formatted("cannot add a new file ({}) to ARGV in sandbox mode", path));
  }
  if (path == "-" || path == "/dev/stdin") return Reader(Ref(process_.descriptors[0]));
  return process_.open_reader(path);
}

Result<Input*> Channels::input(Redirection redirection, std::string_view name) {
  const Result<Input*> input = open_input(redirection, name);
  if (input && program_.mentions(Special::ProcInfo)) limit_wait(**input, name);
  return input;
}

Result<Input*> Channels::open_input(Redirection redirection, std::string_view name) {
  charge(price::kItem);
  if (const auto* open = table(redirection).find(name)) {
    if (!(*open)->reading) fatal("attempt to read from closed read end of two-way pipe");
    (*open)->writer.flush();
    return &(*open)->input;
  }
  if (allowed_) fatal("redirection not allowed in sandbox mode");
  if (name.empty()) fatal("expression for redirection has null string value");
  if (redirection != Redirection::Read) return &start(redirection, name).input;
  Result<Reader> file = open_file(name);
  if (!file) return file.error();
  auto channel = std::make_unique<Channel>();
  channel->input = Input(std::move(*file));
  return &(table(redirection)[name] = std::move(channel))->input;
}

Channels::Channel& Channels::start(Redirection redirection, std::string_view command) {
  if (redirection == Redirection::Coprocess && command.starts_with("/inet")) lack("network files");
  auto channel = std::make_unique<Channel>();
  Ref<Stream> its_input;
  Ref<Stream> its_output;
  if (redirection != Redirection::FromCommand) {
    const Ref<Pipe> pipe = make<Pipe>(process_.scheduler());
    ignore_broken_pipes(true);
    its_input = pipe->open(true, false);
    channel->writer = Writer(pipe->open(false, true));
  }
  if (redirection != Redirection::ToCommand) {
    const Ref<Pipe> pipe = make<Pipe>(process_.scheduler());
    its_output = pipe->open(false, true);
    channel->input = Input(Reader(pipe->open(true, false)));
  }
  channel->task = spawn(command, its_input, its_output);
  return *(table(redirection)[command] = std::move(channel));
}

Ref<Task> Channels::spawn(std::string_view command, const Ref<Stream>& input, const Ref<Stream>& output) {
  flush_all();
  OwnedEnvironment environment;
  const Cell& variables = special(Special::Environ);
  if (variables.is_array()) {
    for (const Cell& name : variables.array().keys()) {
      const Cell& value = variables.array()[Key(name, number_format_)];
      environment.set(TextOf(name, number_format_), TextOf(value, number_format_));
    }
  }
  const std::string_view words[] = {"/bin/sh", "-c", command};
  const auto prepare = [&](Process& child) {
    if (input) child.descriptors.set(0, input);
    if (output) child.descriptors.set(1, output);
    if (variables.is_array()) child.environment = &environment;
    if (ignoring_broken_pipes_) child.signals.ignored &= ~signal_bit(kSigPipe);
  };
  return start_command(process_, words, prepare).task;
}

int Channels::wait_for(Task& task) {
  process_.scheduler().join(task);
  return task.status();
}

void Channels::fail_to_write(Writer& writer) {
  if (&writer == &discarded_) return discarded_.rebind(nullptr);
  const bool standard = &writer == &process_.out();
  if (standard && writer.error() == Errno::BrokenPipe) {
    ignore_broken_pipes(false);
    process_.signals.deliver(kSigPipe);
  }
  std::string_view name = standard ? "-" : "/dev/stderr";
  for (const Table& open : tables_) {
    charge(static_cast<int64_t>(open.size()));
    for (const auto& entry : open) name = &entry.value->writer == &writer ? entry.key.view() : name;
  }
  const std::string_view shown = standard ? "standard output" : name;
  refuse_output(name, writer.error(), formatted("print to \"{}\" failed: {}", shown, describe(writer.error())));
}

bool Channels::finish_writing(Channel& channel, std::string_view name) {
  const Errno error = channel.writer.flush();
  channel.writer = Writer();
  if (!failed(error) || channel.task) return true;
  refuse_output(name, error, formatted("flush to \"{}\" failed: {}", name, describe(error)));
  return false;
}

int Channels::finish(Channel& channel, std::string_view name) {
  if (!finish_writing(channel, name)) return -1;
  channel.input = Input();
  const int status = channel.task ? wait_for(*channel.task) : 0;
  return program_.dialect == Dialect::Posix ? 0 : status;
}

int Channels::close(std::string_view name) {
  for (Table& open : tables_) {
    auto* found = open.find(name);
    if (found == nullptr) continue;
    const std::unique_ptr<Channel> channel = std::move(*found);
    open.erase(name);
    if (channel->task) process_.out().flush();
    return finish(*channel, name);
  }
  if ((standard_names_used_ & standard_name_bit(name)) != 0) return flush(name) ? 0 : -1;
  note_error("close of redirection that was never opened");
  return -1;
}

int Channels::close_end(std::string_view name, bool writing) {
  const auto* found = table(Redirection::Coprocess).find(name);
  if (found == nullptr) return close(name);
  Channel& channel = **found;
  if (writing ? !channel.reading : channel.writer.stream() == nullptr) return close(name);
  if (writing) {
    finish_writing(channel, name);
  } else {
    channel.input = Input();
    channel.reading = false;
  }
  return 0;
}

// Files first, since a command may read one; then the newest command first.
void Channels::close_all() {
  Vector<std::pair<Value, std::unique_ptr<Channel>>> channels;
  for (Table& open : tables_) {
    for (const auto& entry : open) channels.emplace_back(entry.key, std::move(*open.find(entry.key.view())));
    open.clear();
  }
  for (; !channels.empty(); channels.pop_back()) finish(*channels.back().second, channels.back().first.view());
  if (!ignoring_broken_pipes_) return;
  ignore_broken_pipes(false);
  if (process_.out().error() == Errno::BrokenPipe) process_.signals.deliver(kSigPipe);
}

bool Channels::flush(std::string_view name) {
  Writer* writer = standard_output(name);
  for (const Redirection kind : {Redirection::Write, Redirection::ToCommand, Redirection::Coprocess}) {
    if (const auto* open = table(kind).find(name)) writer = &(*open)->writer;
  }
  return writer != nullptr && !failed(writer->flush());
}

void Channels::flush_all() {
  process_.out().flush();
  // A write may wait, but nothing else changes these tables meanwhile.
  for (const Table& open : tables_) {
    for (const auto& entry : open) {
      charge(price::kStep);
      entry.value->writer.flush();
    }
  }
}

int Channels::system(std::string_view command) {
  if (allowed_) fatal("'system' function not allowed in sandbox mode");
  const int status = wait_for(*spawn(command, nullptr, nullptr));
  return program_.dialect == Dialect::Posix ? status << 8 : status;
}

}  // namespace fuelsh::awk
