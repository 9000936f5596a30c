// The builtins that reach outside the program.
#include "builtins/jq/json_printer.h"
#include "builtins/jq/modules.h"
#include "builtins/jq/number.h"
#include "runtime/process/process.h"

namespace fuelsh::jq {
namespace {

Json input(Invocation& call) {
  Json value = call.host.next_input();
  return value.is_nothing() ? fail("break") : std::move(value);
}

Json write_error(Invocation& call, std::string_view text) {
  charge(price::kFileOperation);
  call.host.process.write_error(text);
  return call.input;
}

Json debug(Invocation& call) { return write_error(call, to_json(Json::array_of({Json("DEBUG:"), call.input})) + "\n"); }

Json halt(Invocation& call) {
  call.host.halt_status = 0;
  return Json::failure({});
}

Json halt_error(Invocation& call) {
  if (!call.a.is_number()) return type_error(call.input, "halt_error/1: number required");
  if (call.input.is_string()) write_error(call, call.input.text());
  else if (!call.input.is_null()) write_error(call, to_json(call.input) + "\n");
  call.host.halt_status = static_cast<int>(to_integer(call.a.number()) & 0xFF);
  return Json::failure({});
}

Json program_origin(Invocation& call) {
  const Result<String> path = call.host.process.files.real_path(call.host.origin.text());
  return path ? Json::from_bytes(*path) : call.host.origin;
}

Json yes(Invocation& /*call*/) { return Json::boolean(true); }

constexpr Native kHostNatives[] = {
    {"input", 0, input},
    {"_has_input", 0, [](Invocation& call) { return Json::boolean(call.host.has_input()); }},
    {"input_filename", 0, [](Invocation& call) { return call.host.input_name(); }},
    {"input_line_number", 0, [](Invocation& call) { return Json::count(call.host.input_line()); }},
    {"env", 0, [](Invocation& call) { return environment_of(call.host); }},
    {"debug", 0, debug},
    {"stderr", 0, [](Invocation& call) { return write_error(call, to_text(call.input).text()); }},
    {"halt", 0, halt},
    {"halt_error", 1, halt_error},
    {"builtins", 0, [](Invocation& /*call*/) { return list_builtins(); }},
    {"modulemeta", 0, [](Invocation& call) { return describe_module(call.host, call.input); }},
    {"get_search_list", 0, [](Invocation& call) { return call.host.search_path; }},
    {"get_prog_origin", 0, program_origin},
    {"get_jq_origin", 0, [](Invocation& /*call*/) { return Json("/usr/bin"); }},
    {"have_decnum", 0, yes},
    {"have_literal_numbers", 0, yes},
};

}  // namespace

Json environment_of(Host& host) {
  Json variables = Json::object();
  host.process.environment->for_each([&](std::string_view name, std::string_view value) {
    owe(2 * price::kAllocation);
    variables.edit(Json::from_bytes(name)) = Json::from_bytes(value);
  });
  return variables;
}

std::span<const Native> host_natives() { return kHostNatives; }

}  // namespace fuelsh::jq
