#include "builtins/jq/jq.h"

#include "builtins/jq/compiler.h"
#include "builtins/jq/modules.h"
#include "builtins/jq/vm.h"

namespace fuelsh::jq {
namespace {

constexpr Status kFalseStatus = 1;
constexpr Status kCompileStatus = 3;
constexpr Status kNoOutputStatus = 4;
constexpr Status kErrorStatus = 5;
constexpr Palette kDefaultColors = {"0;90", "0;39", "0;39", "0;39", "0;32", "1;39", "1;39", "1;34"};

class Run {
 public:
  Run(Process& process, const Settings& settings, const Dialect& dialect)
      : process_(process), settings_(settings), dialect_(dialect), inputs_(process, settings, dialect.decoder) {}

  Status run() {
    if (const Status status = build()) return status;
    choose_colors();
    Vm vm(program_, inputs_);
    if (settings_.null_input) run_on(vm, Json());
    while (!settings_.null_input && !inputs_.halt_status && !failed(process_.out().error())) {
      Json input = inputs_.next_input();
      if (input.is_nothing()) break;
      if (!input.failed()) {
        run_on(vm, std::move(input));
        if (last_run_failed_ && dialect_.stop_at_error) break;
      } else if (settings_.read.sequence) {
        process_.warn("ignoring parse error: {}", input.error().text());
      } else {
        process_.warn("parse error: {}", input.error().text());
        return dialect_.decoder != nullptr ? 1 : kErrorStatus;
      }
    }
    if (inputs_.halt_status) return *inputs_.halt_status;
    if (inputs_.missed_a_file()) return kUsageStatus;
    if (last_run_failed_) return kErrorStatus;
    return settings_.exit_status ? output_status_ : 0;
  }

 private:
  Status build() {
    Source source{"<top-level>", settings_.program.value_or(".")};
    inputs_.origin = Json::from_bytes(settings_.program_in_file ? folder_of(source.text) : ".");
    Bytes text;
    if (settings_.program_in_file) {
      Result<Reader> file = process_.open_reader(source.text);
      if (!file) return process_.fail("Could not open {}: {}", source.text, describe(file.error()));
      source.text = text = file->all();
    }
    Json arguments = Json::object(2);
    arguments.set("positional", settings_.positional);
    arguments.set("named", settings_.named);
    inputs_.variables = settings_.named;
    inputs_.variables.set("ARGS", std::move(arguments));
    inputs_.search_path = settings_.search_path;
    if (inputs_.search_path.size() == 0) {
      inputs_.search_path = Json::array_of({Json("~/.jq"), Json("$ORIGIN/../lib/jq"), Json("$ORIGIN/../lib")});
    }
    const String error = compile(inputs_, source, program_);
    if (error.empty()) return 0;
    process_.write_error(formatted("jq: error: {}\njq: 1 compile error\n", error));
    return kCompileStatus;
  }

  void choose_colors() {
    const Stream* out = process_.out().stream();
    const bool terminal = out != nullptr && out->is_terminal() && process_.getenv("NO_COLOR").value_or("").empty();
    if (settings_.no_color || !(settings_.color || terminal)) return;
    style_.colors = &colors_;
    color_text_ = process_.getenv("JQ_COLORS").value_or("");
    if (color_text_.find_first_not_of("0123456789;:") != kNowhere)
      return process_.write_error("Failed to set $JQ_COLORS\n");
    std::string_view rest = color_text_;
    for (size_t i = 0; i < colors_.size() && !rest.empty(); ++i) {
      colors_[i] = rest.substr(0, rest.find(':'));
      rest.remove_prefix(std::min(colors_[i].size() + 1, rest.size()));
    }
  }

  void run_on(Vm& vm, Json input) {
    vm.start(std::move(input));
    last_run_failed_ = false;
    for (Json output = vm.next(); !output.is_nothing() && !failed(process_.out().error()); output = vm.next()) {
      if (output.failed()) return report(output.error());
      const Json outcome = dialect_.encoder ? (*dialect_.encoder)(output) : write(output);
      if (outcome.failed()) return report(outcome.error());
      output_status_ = output.truthy() ? 0 : kFalseStatus;
    }
  }

  Json write(const Json& output) {
    Writer& out = process_.out();
    if (!settings_.raw_output || !output.is_string()) {
      if (settings_.read.sequence) out.put('\x1E');
      print_json(out, output, style_);
    } else if (style_.ascii) {
      print_json(out, output, {.ascii = true});
    } else if (settings_.nul_output && contains(output.text(), '\0')) {
      return fail("Cannot dump a string containing NUL with --raw-output0 option");
    } else {
      out.write(output.text());
    }
    if (settings_.nul_output || !settings_.join_output) out.put(settings_.nul_output ? '\0' : '\n');
    if (settings_.unbuffered) out.flush();
    return {};
  }

  void report(const Json& error) {
    if (inputs_.halt_status) return;
    last_run_failed_ = true;
    charge(price::kFileOperation);
    const std::string_view note = error.is_string() ? "" : " (not a string)";
    process_.write_error(formatted("jq: error (at {}){}: {}\n", inputs_.position(), note, to_text(error).text()));
  }

  Process& process_;
  const Settings& settings_;
  const Dialect& dialect_;
  Inputs inputs_;
  Program program_;
  PrintStyle style_ = settings_.style;
  Palette colors_ = kDefaultColors;
  String color_text_;
  Status output_status_ = kNoOutputStatus;
  bool last_run_failed_ = false;
};

Status run_jq(const Utility& self, Process& process, Operands arguments) {
  Settings settings;
  if (const std::optional<Status> status = parse_settings(self, process, arguments, settings)) return *status;
  return run_filter(process, settings, {});
}

}  // namespace

Status run_filter(Process& process, const Settings& settings, const Dialect& dialect) {
  return Run(process, settings, dialect).run();
}

}  // namespace fuelsh::jq

namespace fuelsh {

extern constexpr Utility kJq{
    "jq",       "[OPTION]... FILTER [FILE]...",     "transform JSON with a filter",
    jq::run_jq, {jq::kOptionCount, jq::option_row}, jq::kTraits,
};

}  // namespace fuelsh
