// `fuelsh analyze`
#include <unistd.h>

#include "host/cli/arguments.h"
#include "host/cli/host_io.h"
#include "host/profile/display.h"
#include "runtime/base/escapes.h"

namespace fuelsh::cli {
namespace {

constexpr int kSyntaxErrorStatus = 2;

// Quoted as the shell would read it, so that no word can pass for two, for an unknown one or for another line.
std::string shown(const Analysis::Word& word) {
  if (!word) return "?";
  const Unmetered unmetered;
  String quoted;
  if (word->empty()) quote_single(*word, quoted);
  else if (*word == "[" || *word == "]") quoted = *word;
  else quote_when_needed(*word, quoted);
  return std::string(quoted);
}

std::string describe(const Analysis::Command& command) {
  std::string text = shown(command.name);
  for (const Analysis::Word& word : command.args) text += ' ' + shown(word);
  return command.function.empty() ? text : text + "  (in " + shown(command.function) + ')';
}

std::string describe(const Analysis::Redirection& redirection) {
  return std::string(name_of(redirection.mode)) + ' ' + shown(redirection.path);
}
std::string describe(const Analysis::Function& function) { return shown(function.name); }
std::string describe(const Analysis::Note& note) { return note.message; }

template <class T>
std::string section(std::string_view heading, const std::vector<T>& items) {
  constexpr size_t kLineWidth = 5;
  std::string text = items.empty() ? "" : std::string(heading) + ":\n";
  for (const T& item : items) {
    const std::string line = std::to_string(item.line);
    text.append(kLineWidth - std::min(kLineWidth, line.size()), ' ')
        .append(line + "  " + printable(describe(item)) + '\n');
  }
  return text;
}

std::string report(const Analysis& analysis) {
  std::vector<Analysis::Note> errors;
  if (analysis.syntax_error) errors.push_back(*analysis.syntax_error);
  return section("Commands", analysis.commands) + section("Redirections", analysis.redirections) +
         section("Functions", analysis.functions) + section("Syntax error", errors) +
         (analysis.opaque() ? section("Opaque", analysis.opaque_reasons) : "Not opaque: it runs no other command.\n");
}

}  // namespace

int run_analyze(CommandLine& command) {
  const std::string script = take_script(command);
  if (!command.operands.empty()) throw Error("analyze: takes one script, but was also given " + command.operands[0]);
  const Analysis analysis = analyze(script, command.sandbox.limits);
  write_fully(STDOUT_FILENO, command.json ? to_json(analysis) + '\n' : report(analysis), "standard output");
  return analysis.syntax_error ? kSyntaxErrorStatus : 0;
}

}  // namespace fuelsh::cli
