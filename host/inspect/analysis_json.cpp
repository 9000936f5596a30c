#include <fuelsh/analysis.hpp>

#include "host/api/json.h"
#include "runtime/base/unicode.h"

namespace fuelsh {
namespace {

// JSON cannot hold bytes that are not UTF-8, and a word that only resembles the real one would mislead.
void append_word(std::string& out, const Analysis::Word& word) {
  if (word && is_valid_utf8(*word)) append_json_string(out, *word);
  else out += "null";
}

template <class T, class Append>
void append_list(std::string& out, const std::vector<T>& items, Append append_item) {
  out += '[';
  for (const T& item : items) {
    if (&item != items.data()) out += ", ";
    append_item(out, item);
  }
  out += ']';
}

std::string& open_object(std::string& out, int line) { return out += "{\"line\": " + std::to_string(line); }

void append_command(std::string& out, const Analysis::Command& command) {
  append_word(open_object(out, command.line) += ", \"name\": ", command.name);
  append_list(out += ", \"args\": ", command.args, append_word);
  out += ", \"function\": ";
  if (command.function.empty()) out += "null";
  else append_json_string(out, command.function);
  out += '}';
}

void append_redirection(std::string& out, const Analysis::Redirection& redirection) {
  append_json_string(open_object(out, redirection.line) += ", \"mode\": ", name_of(redirection.mode));
  append_word(out += ", \"path\": ", redirection.path);
  out += '}';
}

void append_function(std::string& out, const Analysis::Function& function) {
  append_json_string(open_object(out, function.line) += ", \"name\": ", function.name);
  out += '}';
}

void append_note(std::string& out, const Analysis::Note& note) {
  append_json_string(open_object(out, note.line) += ", \"message\": ", note.message);
  out += '}';
}

}  // namespace

std::string_view name_of(Analysis::Redirection::Mode mode) {
  constexpr std::string_view kNames[] = {"read", "write", "append", "read-write"};
  return kNames[static_cast<size_t>(mode)];
}

std::string to_json(const Analysis& analysis) {
  std::string out = analysis.opaque() ? "{\"opaque\": true" : "{\"opaque\": false";
  append_list(out += ", \"commands\": ", analysis.commands, append_command);
  append_list(out += ", \"redirections\": ", analysis.redirections, append_redirection);
  append_list(out += ", \"functions\": ", analysis.functions, append_function);
  append_list(out += ", \"opaque_reasons\": ", analysis.opaque_reasons, append_note);
  out += ", \"syntax_error\": ";
  if (analysis.syntax_error) append_note(out, *analysis.syntax_error);
  else out += "null";
  return out + '}';
}

}  // namespace fuelsh
