#include "builtins/awk/channels.h"

#include "builtins/awk/array.h"

namespace fuelsh::awk {

Channels::Table& Channels::table(Redirection redirection) {
  switch (redirection) {
    case Redirection::Read: return tables_[0];
    case Redirection::FromCommand: return tables_[1];
    case Redirection::ToCommand: return tables_[2];
    case Redirection::Coprocess: return tables_[3];
    default: return tables_[4];
  }
}

Writer* Channels::standard_output(std::string_view name) {
  if (name == "/dev/stdout" || name == "/dev/fd/1" || name == "-") return &process_.out();
  if (name != "/dev/stderr" && name != "/dev/fd/2") return nullptr;
  if (error_output_.stream() == nullptr) error_output_.rebind(Ref(process_.descriptors[2]));
  return &error_output_;
}

Writer& Channels::output(Redirection redirection, std::string_view name) {
  charge(price::kItem);
  if (const auto* open = table(redirection).find(name)) return (*open)->writer;
  if (name.empty()) fatal("expression for redirection has null string value");
  if (redirection >= Redirection::ToCommand) return start(redirection, name).writer;
  if (Writer* standard = standard_output(name)) return *standard;
  Result<Writer> file = process_.open_writer(name, redirection == Redirection::Append ? Open::Append : Open::Truncate);
  if (!file) fatal(formatted("cannot redirect to `{}': {}", name, describe(file.error())));
  auto channel = std::make_unique<Channel>();
  channel->writer = std::move(*file);
  return (table(redirection)[name] = std::move(channel))->writer;
}

Result<Reader> Channels::open_file(std::string_view path) {
  if (path == "-" || path == "/dev/stdin") return Reader(Ref(process_.descriptors[0]));
  return process_.open_reader(path);
}

Result<Input*> Channels::input(Redirection redirection, std::string_view name) {
  charge(price::kItem);
  if (const auto* open = table(redirection).find(name)) {
    (*open)->writer.flush();
    return &(*open)->input;
  }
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
  if (environment_.is_array()) {
    for (const Cell& name : environment_.array().keys()) {
      const Cell& value = environment_.array()[Key(name, number_format_)];
      environment.set(TextOf(name, number_format_), TextOf(value, number_format_));
    }
  }
  const std::string_view words[] = {"/bin/sh", "-c", command};
  const auto prepare = [&](Process& child) {
    if (input) child.descriptors.set(0, input);
    if (output) child.descriptors.set(1, output);
    if (environment_.is_array()) child.environment = &environment;
  };
  return start_command(process_, words, prepare).task;
}

int Channels::wait_for(Task& task) {
  process_.scheduler().join(task);
  return task.status();
}

void Channels::fail_to_write(Writer& writer) {
  const bool standard = &writer == &process_.out();
  fatal(formatted("print to {} failed: {}", standard ? "\"standard output\"" : "a file or pipe",
                  describe(writer.error())));
}

void Channels::finish_writing(Channel& channel) {
  if (failed(channel.writer.flush()) && !channel.task) fail_to_write(channel.writer);
  channel.writer = Writer();
}

int Channels::finish(Channel& channel) {
  finish_writing(channel);
  channel.input = Input();
  return channel.task ? wait_for(*channel.task) : 0;
}

int Channels::close(std::string_view name) {
  for (Table& open : tables_) {
    auto* found = open.find(name);
    if (found == nullptr) continue;
    const std::unique_ptr<Channel> channel = std::move(*found);
    open.erase(name);
    if (channel->task) process_.out().flush();
    return finish(*channel);
  }
  return flush(name) ? 0 : -1;
}

int Channels::close_writing(std::string_view name) {
  const auto* found = table(Redirection::Coprocess).find(name);
  if (found == nullptr) return close(name);
  finish_writing(**found);
  return 0;
}

// Files first, since a command may read one; then the newest command first.
void Channels::close_all() {
  Vector<std::unique_ptr<Channel>> channels;
  for (Table& open : tables_) {
    for (const auto& entry : open) channels.push_back(std::move(*open.find(entry.key.view())));
    open.clear();
  }
  for (; !channels.empty(); channels.pop_back()) finish(*channels.back());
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

int Channels::system(std::string_view command) { return wait_for(*spawn(command, nullptr, nullptr)); }

}  // namespace fuelsh::awk
