// `fuelsh debug`: an editor's requests, in the Debug Adapter Protocol. docs/debugging.md lists what it answers.
#include <algorithm>
#include <csignal>
#include <filesystem>

#include "host/api/json_fields.h"
#include "host/batch/text_input.h"
#include "host/cli/arguments.h"
#include "host/debug/debuggee.h"
#include "host/debug/wire.h"

namespace fuelsh::cli {
namespace {

constexpr int kOnlyThread = 1;  // tasks take turns, so the editor is shown whichever has stopped
constexpr uint64_t kFuelBetweenLooks = 200'000;

enum Reference : int { kLocals = 1, kArguments, kAllVariables, kRunFigures, kFirstArray };

std::string normal_host_path(const std::string& path) { return std::filesystem::absolute(path).lexically_normal(); }

class DebugAdapter {
 public:
  explicit DebugAdapter(CommandLine& command) : command_(command) {}

  void serve() {
    while (connected_) {
      if (running_ && !wire_.has_input()) {
        go_on();
      } else if (const std::optional<std::string> message = wire_.receive()) {
        answer(*message);
      } else {
        return;
      }
    }
  }

 private:
  using Handler = DapObject (DebugAdapter::*)(const JsonFields& arguments);

  void answer(const std::string& message) {
    static const std::map<std::string, Handler> kHandlers = {
        {"initialize", &DebugAdapter::initialize},
        {"launch", &DebugAdapter::launch},
        {"setBreakpoints", &DebugAdapter::set_breakpoints},
        {"setExceptionBreakpoints", &DebugAdapter::agree},
        {"configurationDone", &DebugAdapter::configuration_done},
        {"threads", &DebugAdapter::threads},
        {"stackTrace", &DebugAdapter::stack_trace},
        {"scopes", &DebugAdapter::scopes},
        {"variables", &DebugAdapter::variables},
        {"evaluate", &DebugAdapter::evaluate},
        {"source", &DebugAdapter::source},
        {"continue", &DebugAdapter::go_to_breakpoint},
        {"next", &DebugAdapter::step<StepTo::Over>},
        {"stepIn", &DebugAdapter::step<StepTo::NextLine>},
        {"stepOut", &DebugAdapter::step<StepTo::Out>},
        {"stepBack", &DebugAdapter::go_back<&Debuggee::step_back>},
        {"reverseContinue", &DebugAdapter::go_back<&Debuggee::go_back_to_breakpoint>},
        {"pause", &DebugAdapter::pause},
        {"terminate", &DebugAdapter::terminate},
        {"disconnect", &DebugAdapter::disconnect}};
    JsonReader reader(message);
    const JsonFields request(reader);
    if (request.text("type") != "request") return;
    const std::string name = request.text("command");
    DapObject response;
    response.text("type", "response").text("command", name);
    response.number("request_seq", static_cast<int64_t>(request.count("seq")));
    try {
      const auto handler = kHandlers.find(name);
      if (handler == kHandlers.end()) throw Error("fuelsh does not support the request " + name);
      JsonReader arguments = request.has("arguments") ? request["arguments"] : JsonReader("{}");
      const DapObject body = (this->*handler->second)(JsonFields(arguments));
      response.flag("success", true).object("body", body);
    } catch (const Error& error) {
      response.flag("success", false).text("message", error.what());
    }
    wire_.send(response);
    if (const std::function<void()> next = std::exchange(after_response_, nullptr)) next();
  }

  // ---- Starting and ending ----

  DapObject initialize(const JsonFields& arguments) {
    if (arguments.has("pathFormat") && arguments.text("pathFormat") != "path")
      throw Error("fuelsh takes paths, and not URIs");
    line_shift_ = arguments.flag("linesStartAt1", true) ? 0 : -1;
    first_column_ = arguments.flag("columnsStartAt1", true) ? 1 : 0;
    after_response_ = [this] { wire_.send_event("initialized"); };
    DapObject can;
    for (const char* name : {"supportsConfigurationDoneRequest", "supportsStepBack", "supportsEvaluateForHovers",
                             "supportsTerminateRequest"})
      can.flag(name, true);
    return can;
  }

  // The script's folder is an overlay at its own path, so that the script finds its neighbours.
  DapObject launch(const JsonFields& arguments) {
    if (debuggee_) throw Error("a script has been launched already");
    const std::string program = normal_host_path(arguments.text("program"));
    std::string script = read_text_file(program, command_.sandbox.limits.script);
    SandboxOptions sandbox = command_.sandbox;
    const std::string folder = arguments.has("cwd") ? normal_host_path(arguments.text("cwd"))
                                                    : std::filesystem::path(program).parent_path().string();
    if (sandbox.cwd.empty() && folder != "/") {
      sandbox.mounts.insert(sandbox.mounts.begin(), {HostFolder(folder, HostFolder::Access::Overlay), folder});
      sandbox.cwd = folder;
    }
    if (arguments.has("env")) {
      JsonReader env = arguments["env"];
      env.object([&](const std::string& name) { sandbox.env.emplace_back(name, env.string()); });
    }
    RunOptions options = command_.run;
    options.name = program;
    options.from_file = true;
    if (arguments.has("args")) {
      JsonReader words = arguments["args"];
      words.array([&] { options.args.push_back(words.string()); });
    }
    if (arguments.has("stdin")) options.input = arguments.text("stdin");
    options.write_output = [this](int fd, std::string_view bytes) {
      show_output(fd == 1 ? "stdout" : "stderr", bytes);
      return true;
    };
    stops_ = !arguments.flag("noDebug", false);
    if (arguments.flag("stopOnEntry", false) && stops_) head_for(StepTo::NextLine, "entry");
    debuggee_.emplace(std::move(sandbox), std::move(script), std::move(options));
    program_ = program;
    if (command_.sandbox.cwd.empty() && folder != "/")
      command_.mounted.insert(command_.mounted.begin(), {folder, folder});
    for (const auto& [path, lines] : early_breakpoints_) place_breakpoints(sandbox_path(path), lines);
    running_ = configured_;
    return {};
  }

  DapObject configuration_done(const JsonFields& /*arguments*/) {
    if (!std::exchange(configured_, true)) running_ = debuggee_.has_value();
    return {};
  }

  DapObject agree(const JsonFields& /*arguments*/) { return {}; }

  DapObject terminate(const JsonFields& /*arguments*/) {
    if (!debuggee_ || debuggee_->run().done()) {
      after_response_ = [this] { wire_.send_event("terminated"); };
      return {};
    }
    debuggee_->run().cancel();
    running_ = true;
    return {};
  }

  DapObject disconnect(const JsonFields& /*arguments*/) {
    connected_ = false;
    return {};
  }

  void show_output(std::string_view category, std::string_view text) {
    wire_.send_event("output", DapObject().text("category", category).text("output", text));
  }

  // ---- Running ----

  void go_on() {
    Run& run = debuggee_->run();
    const Step state = heading_ ? run.step_line(*heading_, kFuelBetweenLooks) : run.step(kFuelBetweenLooks);
    if (state == Step::Waiting || state == Step::Sleeping) run.wait();
    if (state == Step::Stopped) announce_stop();
    if (state != Step::Done) return;
    running_ = false;
    const Outcome& outcome = run.outcome();
    if (outcome.trap) show_output("stderr", outcome.trap->message + '\n');
    for (const Gap& gap : outcome.unsupported)
      show_output("console", "fuelsh lacks what line " + std::to_string(gap.line) + " needs: " + gap.command + ": " +
                                 gap.what + '\n');
    wire_.send_event("exited", DapObject().number("exitCode", outcome.status));
    wire_.send_event("terminated");
  }

  void announce_stop() {
    running_ = false;
    arrays_.clear();
    const bool by_breakpoint = debuggee_->is_at_breakpoint() && reason_ != "entry";
    wire_.send_event("stopped", DapObject()
                                    .text("reason", by_breakpoint ? "breakpoint" : reason_)
                                    .number("threadId", kOnlyThread)
                                    .flag("allThreadsStopped", true));
  }

  void head_for(std::optional<StepTo> where, std::string_view reason) {
    heading_ = where;
    reason_ = reason;
  }

  Run& stopped_run() {
    if (!debuggee_ || running_ || debuggee_->run().done() || debuggee_->run().lines_reached() == 0)
      throw Error("the script is not stopped at a line");
    return debuggee_->run();
  }

  DapObject go_to_breakpoint(const JsonFields& /*arguments*/) {
    stopped_run();
    head_for(std::nullopt, "breakpoint");
    running_ = true;
    return DapObject().flag("allThreadsContinued", true);
  }

  template <StepTo kWhere>
  DapObject step(const JsonFields& /*arguments*/) {
    stopped_run();
    head_for(kWhere, "step");
    running_ = true;
    return {};
  }

  template <void (Debuggee::*kMove)()>
  DapObject go_back(const JsonFields& /*arguments*/) {
    stopped_run();
    ((*debuggee_).*kMove)();
    head_for(std::nullopt, "step");
    after_response_ = [this] { announce_stop(); };
    return {};
  }

  DapObject pause(const JsonFields& /*arguments*/) {
    if (running_) head_for(StepTo::NextLine, "pause");
    return {};
  }

  // ---- Files and breakpoints ----

  std::string sandbox_path(const std::string& host_path) const {
    return host_path == program_ ? program_ : command_.in_sandbox(host_path).value_or(host_path);
  }

  // A file is the editor's own only while the host has the very text that ran. It asks for any other by number.
  DapObject describe_source(const std::string& file) {
    DapObject described;
    described.text("name", std::filesystem::path(file).filename().string());
    if (file == program_) return described.text("path", file);
    if (const auto host_path = command_.on_host(file, debuggee_->run().source(file).value_or("")))
      return described.text("path", *host_path);
    const auto index = std::ranges::find(numbered_files_, file) - numbered_files_.begin();
    if (index == std::ssize(numbered_files_)) numbered_files_.push_back(file);
    return described.number("sourceReference", index + 1).text("origin", file + " in the sandbox");
  }

  const std::string& numbered_file(const JsonFields& fields) const {
    const uint64_t number = fields.count("sourceReference");
    if (number == 0 || number > numbered_files_.size()) throw Error("no source has that reference");
    return numbered_files_[number - 1];
  }

  std::string text_of(const std::string& file) { return debuggee_->run().source(file).value_or(""); }

  DapObject source(const JsonFields& arguments) {
    const std::string& file = numbered_file(arguments);
    return DapObject().text("content", text_of(file)).text("mimeType", "text/x-shellscript");
  }

  void place_breakpoints(const std::string& file, const std::set<int>& lines) {
    if (stops_) debuggee_->set_breakpoints(file, lines);
  }

  // One on a line with no command moves down to the next that has one.
  DapObject set_breakpoints(const JsonFields& arguments) {
    JsonReader source_reader = arguments["source"];
    const JsonFields given(source_reader);
    const bool numbered = given.has("sourceReference") && given.count("sourceReference") != 0;
    const std::string file = numbered ? numbered_file(given) : normal_host_path(given.text("path"));
    const std::vector<int> usable =
        lines_with_commands(numbered ? text_of(file) : read_text_file(file, command_.sandbox.limits.script));
    std::set<int> lines;
    std::vector<DapObject> placed;
    JsonReader list = arguments.has("breakpoints") ? arguments["breakpoints"] : JsonReader("[]");
    list.array([&] {
      const auto asked = static_cast<int64_t>(JsonFields(list).count("line"));
      const auto line =
          std::ranges::lower_bound(usable, asked, {}, [&](int each) { return int64_t{each} + line_shift_; });
      placed.emplace_back().flag("verified", line != usable.end());
      if (line == usable.end()) placed.back().text("message", "no command is on or after this line");
      else placed.back().number("line", *lines.insert(*line).first + line_shift_);
    });
    if (debuggee_) place_breakpoints(numbered ? file : sandbox_path(file), lines);
    else early_breakpoints_[file] = lines;
    return DapObject().list("breakpoints", placed);
  }

  // ---- Looking ----

  DapObject threads(const JsonFields& /*arguments*/) {
    return DapObject().list("threads", {DapObject().number("id", kOnlyThread).text("name", "shell")});
  }

  // A run names the place of each call, and an editor wants the place within each function.
  DapObject stack_trace(const JsonFields& arguments) {
    const Run& run = stopped_run();
    std::vector<DapObject> frames;
    StackFrame place{"", run.line(), run.file()};
    std::vector<StackFrame> calls = run.call_stack();
    calls.push_back({"(script)"});
    const uint64_t first = arguments.has("startFrame") ? arguments.count("startFrame") : 0;
    const uint64_t most = arguments.has("levels") ? arguments.count("levels") : 0;
    for (size_t index = 0; index < calls.size(); place = calls[index++]) {
      if (index < first || (most != 0 && frames.size() == most)) continue;
      frames.emplace_back()
          .number("id", static_cast<int64_t>(index) + 1)
          .text("name", calls[index].function)
          .object("source", describe_source(place.file))
          .number("line", place.line + line_shift_)
          .number("column", first_column_);
    }
    return DapObject().list("stackFrames", frames).number("totalFrames", std::ssize(calls));
  }

  // Scope is dynamic, so a caller's locals are among the variables of the innermost frame.
  DapObject scopes(const JsonFields& arguments) {
    stopped_run();
    std::vector<DapObject> list;
    const auto add = [&](std::string_view name, Reference reference) {
      list.emplace_back().text("name", name).number("variablesReference", reference).flag("expensive", false);
    };
    if (arguments.count("frameId") == 1) {
      add("Locals", kLocals);
      add("Arguments", kArguments);
    }
    add("Variables", kAllVariables);
    add("Run", kRunFigures);
    return DapObject().list("scopes", list);
  }

  DapObject describe_value(std::string_view member, const VariableValue& value) {
    if (const auto* text = std::get_if<std::string>(&value))
      return DapObject().text(member, *text).number("variablesReference", 0);
    const size_t size = std::visit([](const auto& items) { return items.size(); }, arrays_.emplace_back(value));
    return DapObject()
        .text(member, "(" + std::to_string(size) + (size == 1 ? " element)" : " elements)"))
        .number("variablesReference", kFirstArray + std::ssize(arrays_) - 1);
  }

  DapObject variables(const JsonFields& arguments) {
    const Run& run = stopped_run();
    std::vector<DapObject> list;
    const auto add = [&](std::string_view name, const VariableValue& value) {
      list.push_back(describe_value("value", value).text("name", name));
    };
    const auto add_elements = [&](const VariableValue& array) {
      if (const auto* indexed = std::get_if<std::map<int64_t, std::string>>(&array)) {
        for (const auto& [index, text] : *indexed) add(std::to_string(index), text);
      } else {
        for (const auto& [key, text] : std::get<std::map<std::string, std::string>>(array)) add(key, text);
      }
    };
    const uint64_t reference = arguments.count("variablesReference");
    if (reference == kLocals || reference == kAllVariables) {
      for (const auto& [name, value] : reference == kLocals ? run.locals() : run.variables()) add(name, value);
    } else if (reference == kArguments) {
      if (const std::optional<VariableValue> all = run.variable("@")) add_elements(*all);
    } else if (reference == kRunFigures) {
      add("status", run.variable("?").value_or(""));
      add("directory", run.cwd());
      add("fuel", std::to_string(run.fuel()));
    } else if (reference >= kFirstArray && reference - kFirstArray < arrays_.size()) {
      add_elements(arrays_[reference - kFirstArray]);
    } else {
      throw Error("no variable has that reference");
    }
    return DapObject().list("variables", list);
  }

  // Running anything would change the run, so this only looks a name up.
  DapObject evaluate(const JsonFields& arguments) {
    const std::string expression = arguments.text("expression");
    std::string_view name = expression;
    if (name.starts_with('$')) name.remove_prefix(1);
    if (name.starts_with('{') && name.ends_with('}')) name = name.substr(1, name.size() - 2);
    const std::optional<VariableValue> value = stopped_run().variable(name);
    if (!value) throw Error(expression + " is not the name of a variable that is set");
    return describe_value("result", *value);
  }

  CommandLine& command_;
  DapWire wire_;
  std::function<void()> after_response_;
  int line_shift_ = 0;
  int first_column_ = 1;
  bool connected_ = true;
  bool configured_ = false;
  bool stops_ = true;
  bool running_ = false;
  std::optional<StepTo> heading_;
  std::string_view reason_ = "breakpoint";
  std::string program_;
  std::map<std::string, std::set<int>> early_breakpoints_;  // that came before the launch, by the host's path
  std::vector<std::string> numbered_files_;
  std::vector<VariableValue> arrays_;  // that have been shown since the last stop
  std::optional<Debuggee> debuggee_;
};

}  // namespace

int run_debug(CommandLine& command) {
  if (!command.operands.empty() || command.inline_script || command.run.from_stdin)
    throw Error("debug: takes no script; the editor names one when it launches");
  std::signal(SIGPIPE, SIG_IGN);
  DebugAdapter(command).serve();
  return 0;
}

}  // namespace fuelsh::cli
