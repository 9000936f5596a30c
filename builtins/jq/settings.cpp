#include "builtins/jq/settings.h"

#include <algorithm>

#include "builtins/jq/operators.h"

namespace fuelsh::jq {
namespace {

struct Request {
  const Utility& utility;
  Process& process;
  Settings& settings;
  OwnOption own;
  std::string_view option;
  Operands values;
  std::optional<Status> status;

  void refuse(std::string_view message) { status = usage_error(process, message); }
};

struct JqOption : OptionInfo {
  void (*apply)(Request& request);
};

template <bool Settings::*... Flags>
void turn_on(Request& request) {
  ((request.settings.*Flags = true), ...);
}

template <Settings::Rest Meaning>
void read_rest_as(Request& request) {
  request.settings.rest = Meaning;
}

void indent_by(Request& request, std::optional<int64_t> spaces) {
  if (!spaces || *spaces < -1 || *spaces > 7) return request.refuse("--indent takes a number between -1 and 7");
  PrintStyle& style = request.settings.style;
  style.pretty = true;
  style.tabs = *spaces < 0;
  style.indent = static_cast<size_t>(*spaces);
}

Json parse_argument(Request& request, std::string_view text) {
  Json value = parse_json(text);
  if (value.failed()) request.refuse(formatted("invalid JSON text passed to --{}", request.option));
  return value;
}

void define(Request& request, Json value) {
  const Json name = Json::from_bytes(request.values[0]);
  if (request.settings.named.find(name) == nullptr) request.settings.named.edit(name) = std::move(value);
}

template <Json (*Decode)(std::string_view)>
void define_from_file(Request& request) {
  const std::string_view path = request.values[1];
  Result<Reader> file = request.process.open_reader(path);
  const Json value =
      file ? Decode(file->all()) : fail(formatted("Could not open {}: {}", path, describe(file.error())));
  if (!value.failed()) return define(request, value);
  request.status =
      request.process.fail("Bad JSON in --{} {} {}: {}", request.option, request.values[0], path, value.error().text());
}

void show_version(Request& request) {
  if (request.utility.name == "jq") request.process.out().line("jq-1.8.2");  // scripts parse this
  else print_version(request.utility, request.process.out());
  request.status = 0;
}

void show_help(Request& request) {
  print_help(request.utility, request.process.out());
  request.status = 0;
}

constexpr auto kLacks = OptionInfo::Support::Lacking;

constexpr JqOption kTable[] = {
    {{'n', "null-input", "", "run once, on null"}, turn_on<&Settings::null_input>},
    {{'R', "raw-input", "", "read each line as a string"}, turn_on<&Settings::raw_input>},
    {{'s', "slurp", "", "run once, on an array of all the inputs"}, turn_on<&Settings::slurp>},
    {{'c', "compact-output", "", "write each value on one line"}, [](Request& r) { r.settings.style.pretty = false; }},
    {{'r', "raw-output", "", "write strings as plain text"}, turn_on<&Settings::raw_output>},
    {{0, "raw-output0", "", "-r, with NUL after each output"},
     turn_on<&Settings::raw_output, &Settings::join_output, &Settings::nul_output>},
    {{'j', "join-output", "", "-r, with nothing after each output"},
     turn_on<&Settings::raw_output, &Settings::join_output>},
    {{'a', "ascii-output", "", "escape whatever is not ASCII"}, [](Request& r) { r.settings.style.ascii = true; }},
    {{'S', "sort-keys", "", "write objects in key order"}, [](Request& r) { r.settings.style.sort_keys = true; }},
    {{'C', "color-output", "", "use color"}, turn_on<&Settings::color>},
    {{'M', "monochrome-output", "", "use no color"}, turn_on<&Settings::no_color>},
    {{0, "tab", "", "indent with tabs"}, [](Request& r) { indent_by(r, -1); }},
    {{0, "indent", "N", "indent with N spaces"}, [](Request& r) { indent_by(r, parse_integer(r.values[0])); }},
    {{0, "unbuffered", "", "flush after each output"}, turn_on<&Settings::unbuffered>},
    {{0, "stream", "", "read [path, leaf] events"}, [](Request& r) { r.settings.read.stream = true; }},
    {{0, "stream-errors", "", "--stream, with a parse error as an event"},
     [](Request& r) { r.settings.read.stream = r.settings.read.stream_errors = true; }},
    {{0, "seq", "", "read and write RFC 7464 records"}, [](Request& r) { r.settings.read.sequence = true; }},
    {{'f', "from-file", "", "FILTER names a file that holds it"}, turn_on<&Settings::program_in_file>},
    {{'L', "library-path", "DIR", "look for modules in DIR"},
     [](Request& r) { r.settings.search_path.push(Json::from_bytes(r.values[0])); }},
    {{0, "arg", "NAME TEXT", "$NAME is the string TEXT"}, [](Request& r) { define(r, Json::from_bytes(r.values[1])); }},
    {{0, "argjson", "NAME JSON", "$NAME is the value JSON"},
     [](Request& r) { define(r, parse_argument(r, r.values[1])); }},
    {{0, "slurpfile", "NAME FILE", "$NAME is an array of FILE's values"}, define_from_file<parse_json_values>},
    {{0, "rawfile", "NAME FILE", "$NAME is FILE's text"}, define_from_file<Json::from_bytes>},
    {{0, "args", "", "later operands are strings for $ARGS"}, read_rest_as<Settings::Rest::Strings>},
    {{0, "jsonargs", "", "later operands are JSON for $ARGS"}, read_rest_as<Settings::Rest::JsonTexts>},
    {{'e', "exit-status", "", "fail if the last output is false, null or missing"}, turn_on<&Settings::exit_status>},
    {{'b', "binary", "", "accepted; it matters only on Windows", OptionInfo::Support::NoEffect}, [](Request& /*r*/) {}},
    {{0, "build-configuration", "", "not supported", kLacks}, nullptr},
    {{0, "run-tests", "", "not supported", kLacks}, nullptr},
    {{0, "debug-dump-disasm", "", "not supported", kLacks}, nullptr},
    {{0, "debug-trace", "", "not supported", kLacks}, nullptr},
    {{'V', "version", "", "show the version"}, show_version},
    {{'h', "help", "", "show this text"}, show_help},
};

void add_operand(Request& request, std::string_view operand) {
  Settings& settings = request.settings;
  request.option = "jsonargs";
  if (!settings.program) settings.program = operand;
  else if (settings.rest == Settings::Rest::Files) settings.files.push_back(operand);
  else if (settings.rest == Settings::Rest::Strings) settings.positional.push(Json::from_bytes(operand));
  else settings.positional.push(parse_argument(request, operand));
}

bool is_spelled(const OptionInfo& option, std::string_view spelling) {
  return spelling[1] == '-' ? option.name == spelling.substr(2) : option.letter == spelling[1];
}

// An option takes as many arguments as its `value` has words: first `attached`, then from the front of `rest`.
// Gives whether it takes any.
bool apply_option(Request& request, std::string_view spelling, OptionValue attached, Operands& rest) {
  const OptionTable own = request.own ? request.utility.options : OptionTable();
  size_t row = 0;
  while (row < own.size && !is_spelled(own.row(row), spelling)) ++row;
  const JqOption* common =
      std::ranges::find_if(kTable, [&](const JqOption& each) { return is_spelled(each, spelling); });
  if (row == own.size && common == std::end(kTable)) {
    request.refuse(formatted("Unknown option {}", spelling));
    return false;
  }
  const OptionInfo& option = row < own.size ? own.row(row) : *common;
  const size_t count = option.value.empty() ? 0 : 1 + static_cast<size_t>(std::ranges::count(option.value, ' '));
  request.option = option.name;
  if (attached && count == 1) {
    request.values = {&*attached, 1};
  } else if (rest.size() >= count) {
    request.values = std::exchange(rest, rest.subspan(count));
  } else {
    const std::string_view wanted = count == 1 ? "one parameter" : "two parameters";
    request.refuse(formatted("{0} takes {1} (e.g. {0} {2})", spelling, wanted, option.value));
    return true;
  }
  if (option.support == kLacks) request.status = request.process.lack(spelling);
  else if (row == own.size) common->apply(request);
  else if (request.own && !(*request.own)(row, count > 0 ? request.values[0] : "")) request.status = kUsageStatus;
  return count > 0;
}

void apply_word(Request& request, std::string_view word, Operands& rest) {
  if (word[1] == '-') {
    const size_t equals = request.own ? word.find('=') : kNowhere;
    apply_option(request, word.substr(0, equals),
                 equals != kNowhere ? OptionValue(word.substr(equals + 1)) : std::nullopt, rest);
    return;
  }
  for (size_t i = 1; i < word.size() && !request.status; ++i) {
    const char spelling[] = {'-', word[i]};
    charge(price::kAllocation);
    if (apply_option(request, {spelling, 2}, i + 1 < word.size() ? OptionValue(word.substr(i + 1)) : std::nullopt,
                     rest))
      break;
  }
}

}  // namespace

const OptionInfo& option_row(size_t index) {
  static_assert(std::size(kTable) == kOptionCount);
  return kTable[index];
}

std::optional<Status> parse_settings(const Utility& utility, Process& process, Operands arguments, Settings& settings,
                                     OwnOption own) {
  process.failure_status = kUsageStatus;
  Request request{utility, process, settings, own};
  for (bool options_over = false; !arguments.empty() && !request.status;) {
    const std::string_view word = arguments[0];
    arguments = arguments.subspan(1);
    charge(2 * price::kItem + static_cast<int64_t>(word.size()));
    if (options_over || word.size() < 2 || word[0] != '-' || !(word[1] == '-' || is_alpha(word[1])))
      add_operand(request, word);
    else if (word == "--") options_over = true;
    else apply_word(request, word, arguments);
  }
  return request.status;
}

}  // namespace fuelsh::jq
