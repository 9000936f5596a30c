// A profile as JSON, in the shape that docs/profiling.md gives.
#include "host/api/json.h"
#include "host/profile/display.h"

namespace fuelsh {
namespace {

constexpr int kFormatVersion = 1;

template <class Item, class Append>
void append_list(std::string& out, std::string_view name, const std::vector<Item>& items, Append append) {
  out.append(", \"").append(name).append("\": [");
  for (const Item& item : items) {
    if (&item != items.data()) out += ", ";
    append(out, item);
  }
  out += ']';
}

void append_line(std::string& out, const Profile::Line& line) {
  out += "{\"line\": " + std::to_string(line.line) + ", \"fuel\": " + std::to_string(line.fuel) +
         ", \"hits\": " + std::to_string(line.hits) + '}';
}

void append_lines(std::string& out, const std::vector<Profile::Line>& lines, const std::vector<int>& never_ran) {
  append_list(out, "lines", lines, append_line);
  append_list(out, "never_ran", never_ran, [](std::string& text, int line) { text += std::to_string(line); });
}

void append_source_file(std::string& out, const Profile::File& file) {
  append_json_bytes(out += '{', "path", file.path);
  append_lines(out, file.lines, file.never_ran);
  append_json_bytes(out += ", ", "source", file.source);
  out += '}';
}

void append_callee(std::string& out, const Profile::Callee& callee) {
  append_json_string(out += "{\"name\": ", callee.name);
  out += ", \"fuel\": " + std::to_string(callee.fuel) + ", \"total_fuel\": " + std::to_string(callee.total_fuel) +
         ", \"calls\": " + std::to_string(callee.calls) + '}';
}

void append_kind(std::string& out, Profile::FrameKind kind) { append_json_string(out, name_of(kind)); }

void append_stack(std::string& out, const Profile::Stack& stack) {
  out += "{\"fuel\": " + std::to_string(stack.fuel);
  append_list(out, "frames", stack.frames, append_json_string);
  append_list(out, "kinds", stack.kinds, append_kind);
  out += '}';
}

}  // namespace

std::string to_json(const Profile& profile) {
  std::string out = "{\"version\": " + std::to_string(kFormatVersion);
  append_json_string(out += ", \"name\": ", profile.name);
  out += ", \"fuel\": " + std::to_string(profile.fuel) + ", \"trap\": ";
  if (profile.trap) {
    append_json_string(out += "{\"kind\": ", profile.trap->kind);
    append_json_string(out += ", \"message\": ", profile.trap->message);
    out += ", \"line\": " + std::to_string(profile.trap->line) + '}';
  } else {
    out += "null";
  }
  append_lines(out, profile.lines, profile.never_ran);
  append_list(out, "functions", profile.functions, append_callee);
  append_list(out, "builtins", profile.builtins, append_callee);
  append_list(out, "stacks", profile.stacks, append_stack);
  if (!profile.files.empty()) append_list(out, "files", profile.files, append_source_file);
  append_json_bytes(out += ", ", "source", profile.source);
  return out += '}';
}

}  // namespace fuelsh
