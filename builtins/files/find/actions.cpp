// The primaries that do something.
#include <algorithm>

#include "builtins/files/dialogue.h"
#include "builtins/files/find/search.h"
#include "runtime/process/spawn.h"

namespace fuelsh::find {
namespace {

using namespace files;
using Name = std::string_view;

constexpr std::string_view kPlaceholder = "{}";

// For -print and its like, and for -fprint and its like, whose first argument names a file.
bool output(Search& search, Step& step, Name name, Operands arguments) {
  search.has_action = true;
  step.out = &search.process.out();
  if (name.starts_with("-f") && arguments[0] != "/dev/stdout") {
    if (!search.outputs.contains(arguments[0])) {
      Result<Writer> file = search.process.open_writer(arguments[0]);
      if (!file) {
        search.process.fail("{}: {}", curly(search.process, arguments[0]), describe(file.error()));
        return false;
      }
      search.outputs[arguments[0]] = std::move(*file);
    }
    step.out = &search.outputs[arguments[0]];
  }
  return !name.ends_with("printf") || check_format(search, step.text);
}

bool command(Search& search, Step& step, Name name, Operands arguments) {
  search.has_action = true;
  step.in_directory = name.ends_with("dir");
  step.asks = name.starts_with("-ok");
  step.batches = arguments.back() == "+";
  step.command = arguments.first(arguments.size() - 1);
  if (!step.batches) return true;
  const auto has_placeholder = [](std::string_view word) { return word.find(kPlaceholder) != kNowhere; };
  if (step.asks) search.process.fail("missing argument to `{}'", name);
  else if (step.command.back() != kPlaceholder || std::ranges::count_if(step.command, has_placeholder) > 1)
    search.process.fail("Only one instance of {{}} is supported with {} ... +", name);
  step.command = step.command.first(step.command.size() - 1);
  for (const std::string_view word : step.command) step.line.add(word);
  return search.process.status() == 0;
}

bool note_delete(Search& search, Step& /*step*/, Name /*name*/, Operands /*arguments*/) {
  return search.has_action = search.depth_first = true;
}

bool note_prune(Search& search, Step& /*step*/, Name /*name*/, Operands /*arguments*/) { return search.prunes = true; }

template <char End>
bool print(Search& search, Step& step) {
  step.out->line(search.walk->path(), End);
  return true;
}

bool print_formatted(Search& search, Step& step) {
  print_format(search, *step.out, step.text);
  return true;
}

bool print_details(Search& search, Step& step) {
  constexpr Nanoseconds kHalfYear = kSecond * 6 * 30 * 24 * 3600;
  const Nanoseconds now = search.process.now();
  const bool recent = search.stat().modified > now - kHalfYear && search.stat().modified < now + 3600 * kSecond;
  print_format(search, *step.out, "%9i %6k %M %3n %-8u %-8g %8s %Tb %Te ");
  print_format(search, *step.out, recent ? "%TH:%TM " : " %TY ");
  for (const char c : search.walk->path()) {
    if (contains(" \\\"\n\t", c)) step.out->put('\\');
    step.out->put(c == '\n' ? 'n' : c == '\t' ? 't' : c);
  }
  print_format(search, *step.out, search.stat().is_symlink() ? " -> %l\n" : "\n");
  return true;
}

bool prune(Search& search, Step& /*step*/) {
  search.walk->skip();
  return true;
}

bool quit(Search& search, Step& /*step*/) { return search.quit = true; }

bool delete_file(Search& search, Step& /*step*/) {
  const std::string_view path = search.walk->path();
  if (path == ".") return true;
  Files& files = search.process.files;
  const Errno error = search.stat().is_directory() ? files.remove_directory(path) : files.unlink(path);
  if (failed(error)) search.process.fail("cannot delete {}: {}", curly(search.process, path), describe(error));
  return !failed(error);
}

bool run_line(Search& search, Step& step) {
  Process& process = search.process;
  for (auto& [path, writer] : search.outputs) writer.flush();
  if (const Errno error = step.in_directory ? process.files.stat(step.directory).error() : Errno::Ok; failed(error)) {
    process.fail("Failed to change directory: {}", describe(error));
    return false;
  }
  return run_command(process, step.line.words(), [&](Process& child) {
           if (step.in_directory) child.files.change_directory(step.directory);
           if (step.asks) child.descriptors.set(0, stream_of({}));
         }) == 0;
}

bool execute(Search& search, Step& step) {
  std::string_view path = search.walk->path();
  String local_path;
  if (step.in_directory) {
    if (step.directory != directory_name(path)) run_batch(search, step);
    step.directory = directory_name(path);
    local_path = path == "/" ? String(path) : join_path(".", search.walk->name());
    path = local_path;
  }
  if (step.batches) {
    if (step.line.bytes() + path.size() >= kCommandBytes) run_batch(search, step);
    step.line.add(path);
    return true;
  }
  if (step.asks) {
    search.process.write_error(formatted("< {} ... {} > ? ", step.command[0], search.walk->path()));
    if (!answered_yes(search.process)) return false;
  }
  step.line.shorten(0);
  for (const std::string_view word : step.command) step.line.add_replacing(word, kPlaceholder, path);
  return run_line(search, step);
}

constexpr Primary kActions[] = {
    {"-print", 0, print<'\n'>, output},
    {"-print0", 0, print<'\0'>, output},
    {"-printf", 1, print_formatted, output},
    {"-ls", 0, print_details, output},
    {"-fprint", 1, print<'\n'>, output},
    {"-fprint0", 1, print<'\0'>, output},
    {"-fprintf", 2, print_formatted, output},
    {"-fls", 1, print_details, output},
    {"-exec", Primary::kUntilSemicolon, execute, command},
    {"-execdir", Primary::kUntilSemicolon, execute, command},
    {"-ok", Primary::kUntilSemicolon, execute, command},
    {"-okdir", Primary::kUntilSemicolon, execute, command},
    {"-delete", 0, delete_file, note_delete},
    {"-prune", 0, prune, note_prune},
    {"-quit", 0, quit},
};

}  // namespace

void run_batch(Search& search, Step& step) {
  if (!step.batches || step.line.count() == step.command.size()) return;
  search.command_failed |= !run_line(search, step);
  step.line.shorten(step.command.size());
}

const Primary* find_action(std::string_view name) {
  const Primary* found = std::ranges::find(kActions, name, &Primary::name);
  return found != std::end(kActions) ? found : nullptr;
}

}  // namespace fuelsh::find
