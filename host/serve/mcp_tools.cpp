#include "host/serve/mcp_tools.h"

#include <algorithm>
#include <span>

#include "host/api/output_clipper.h"
#include "host/batch/job.h"
#include "runtime/base/text.h"

namespace fuelsh::serve {
namespace {

struct ToolArgument {
  std::string_view name;
  std::string_view type;
  bool required;
  std::string_view description;
};

struct Tool {
  std::string_view name;
  std::string_view description;  // empty for the sandbox's own
  bool only_reads;
  std::span<const ToolArgument> arguments;
  ToolCall (*prepare)(const JsonMembers& arguments, uint64_t most_text);
};

std::string json_of(const JsonMembers& arguments, std::string_view name, std::string_view otherwise = "null") {
  const auto found = arguments.find(name);
  return std::string(found != arguments.end() ? found->second : otherwise);
}

uint64_t count_in(const JsonMembers& arguments, std::string_view name, uint64_t otherwise) {
  if (!arguments.contains(name)) return otherwise;
  const std::optional<int64_t> count = parse_integer(json_of(arguments, name));
  if (!count || *count < 1) throw Error(std::string(name) + ": expected a whole number from 1 up");
  return static_cast<uint64_t>(*count);
}

ToolCall prepare_bash(const JsonMembers& arguments, uint64_t /*most_text*/) {
  return {
      R"("op": "run", "merge_output": true, "text": true, "script": )" + json_of(arguments, "command"),
      [](const JsonMembers& reply) { return ToolResult{text_member(reply, "text"), json_of(reply, "status") != "0"}; }};
}

ToolResult show_lines(std::string_view file, uint64_t first, uint64_t most_lines, uint64_t most_text) {
  std::string shown;
  uint64_t lines = 0;
  uint64_t last = first - 1;
  bool cut = false;
  for_each_line(file, [&](std::string_view line) {
    if (++lines != last + 1 || lines - first >= most_lines) return;
    if (shown.size() + line.size() > most_text && lines > first) return;
    cut = line.size() > most_text;
    shown += cut ? line.substr(0, OutputClipper::whole_characters(line, most_text)) : line;
    last = cut ? 0 : lines;
  });
  const std::string of_all = " of " + std::to_string(lines);
  if (file.empty()) return {"[the file is empty]"};
  if (first > lines) return {"there is no line " + std::to_string(first) + of_all, true};
  if (cut) return {shown + "\n[line " + std::to_string(first) + of_all + " is too long, and this is its start]"};
  if (last == lines) return {shown};
  return {shown + "[lines " + std::to_string(first) + " to " + std::to_string(last) + of_all + "; give offset " +
          std::to_string(last + 1) + " for more]"};
}

ToolCall prepare_read(const JsonMembers& arguments, uint64_t most_text) {
  const uint64_t first = count_in(arguments, "offset", 1);
  const uint64_t most_lines = count_in(arguments, "limit", kNoLimit);
  return {R"("op": "read", "as_user": true, "path": )" + json_of(arguments, "path"), [=](const JsonMembers& reply) {
            if (!reply.contains("text")) return ToolResult{"the file is not UTF-8; use bash, with xxd or iconv", true};
            return show_lines(text_member(reply, "text"), first, most_lines, most_text);
          }};
}

ToolCall prepare_write(const JsonMembers& arguments, uint64_t /*most_text*/) {
  return {R"("op": "write", "as_user": true, "files": {)" + json_of(arguments, "path") + ": " +
              json_of(arguments, "content") + '}',
          [path = text_member(arguments, "path")](const JsonMembers&) { return ToolResult{"Wrote " + path}; }};
}

ToolCall prepare_edit(const JsonMembers& arguments, uint64_t /*most_text*/) {
  return {R"("op": "edit", "as_user": true, "path": )" + json_of(arguments, "path") +
              ", \"old\": " + json_of(arguments, "old_string") + ", \"new\": " + json_of(arguments, "new_string") +
              ", \"all\": " + json_of(arguments, "replace_all"),
          [path = text_member(arguments, "path")](const JsonMembers& reply) {
            return ToolResult{"Replaced " + json_of(reply, "replaced") + " in " + path};
          }};
}

constexpr ToolArgument kPathArgument{"path", "string", true, "Absolute, or from bash's working directory"};
constexpr ToolArgument kBashArguments[] = {{"command", "string", true, "What to run; it may have several lines"}};
constexpr ToolArgument kReadArguments[] = {kPathArgument,
                                           {"offset", "integer", false, "The first line to show, counting from 1"},
                                           {"limit", "integer", false, "How many lines to show at most"}};
constexpr ToolArgument kWriteArguments[] = {kPathArgument, {"content", "string", true, "All that the file is to hold"}};
constexpr ToolArgument kEditArguments[] = {
    kPathArgument,
    {"old_string", "string", true, "The exact text to replace, with enough around it to be found only once"},
    {"new_string", "string", true, "What to put in its place"},
    {"replace_all", "boolean", false, "Replace it wherever it is found"}};

constexpr Tool kTools[] = {
    {"bash", "", false, kBashArguments, prepare_bash},
    {"read_file", "Shows a text file of the sandbox that bash runs in.", true, kReadArguments, prepare_read},
    {"write_file", "Creates or replaces a file in the sandbox that bash runs in, and makes any missing folders.", false,
     kWriteArguments, prepare_write},
    {"edit_file", "Replaces text in a file of the sandbox that bash runs in.", false, kEditArguments, prepare_edit}};

void check_arguments(const Tool& tool, const JsonMembers& given) {
  for (const auto& [name, value] : given) {
    const auto known = std::ranges::find(tool.arguments, name, &ToolArgument::name);
    if (known == tool.arguments.end()) throw Error(std::string(tool.name) + " has no argument " + name.substr(0, 100));
    const bool fits = known->type == "string"    ? value.starts_with('"')
                      : known->type == "boolean" ? value == "true" || value == "false"
                                                 : all_digits(value);
    if (!fits) throw Error(name + ": expected the type " + std::string(known->type));
  }
  for (const ToolArgument& argument : tool.arguments) {
    if (argument.required && !given.contains(argument.name))
      throw Error(std::string(tool.name) + " needs the argument " + std::string(argument.name));
  }
}

void append_schema(std::string& out, const Tool& tool) {
  std::string required;
  out += R"({"type": "object", "properties": {)";
  for (const ToolArgument& argument : tool.arguments) {
    append_json_string(out += out.ends_with('{') ? "" : ", ", argument.name);
    append_json_string(out += ": {\"type\": ", argument.type);
    append_json_string(out += ", \"description\": ", argument.description);
    out += '}';
    if (argument.required) append_json_string(required += required.empty() ? "" : ", ", argument.name);
  }
  out.append(R"(}, "required": [)").append(required).append(R"(], "additionalProperties": false})");
}

}  // namespace

JsonMembers members_of(std::string_view object) {
  JsonMembers members;
  JsonReader json(object);
  json.object([&](const std::string& key) {
    if (!json.take_null()) members[key] = json.skip();
  });
  json.expect_end();
  return members;
}

std::string text_member(const JsonMembers& members, std::string_view name) {
  const auto found = members.find(name);
  return found != members.end() ? JsonReader(found->second).string() : "";
}

std::string list_tools(std::string_view sandbox_description) {
  std::string out = "[";
  for (const Tool& tool : kTools) {
    append_json_string(out += &tool == kTools ? "{\"name\": " : ", {\"name\": ", tool.name);
    append_json_string(out += ", \"description\": ", tool.description.empty() ? sandbox_description : tool.description);
    append_schema(out += ", \"inputSchema\": ", tool);
    out += tool.only_reads ? R"(, "annotations": {"readOnlyHint": true}})" : "}";
  }
  return out + ']';
}

bool is_tool(std::string_view name) { return std::ranges::find(kTools, name, &Tool::name) != std::end(kTools); }

ToolCall prepare_call(std::string_view tool, std::string_view arguments, uint64_t most_text) {
  const Tool& chosen = *std::ranges::find(kTools, tool, &Tool::name);
  const JsonMembers given = members_of(arguments);
  check_arguments(chosen, given);
  // Taken as it stands it would make a folder named ~, which is risky to remove.
  if (text_member(given, "path").starts_with("~/")) throw Error("path: ~ is not expanded here; give the whole path");
  return chosen.prepare(given, most_text);
}

}  // namespace fuelsh::serve
