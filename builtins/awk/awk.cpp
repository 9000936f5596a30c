#include "builtins/awk/interpreter.h"
#include "builtins/awk/syntax.h"
#include "builtins/support/utility.h"
#include "runtime/base/caught.h"

namespace fuelsh {
namespace {

constexpr Status kSyntaxError = 1;
constexpr Status kFatalError = 2;

struct AwkOptions {
  Vector<std::pair<std::string_view, std::string_view>> assignments;
  String source;
  std::string_view backup_suffix;
  bool in_place = false;
  bool has_source = false;
  bool bytes = false;
};

bool add_source(AwkOptions& options, Process& /*process*/, std::string_view text) {
  if (std::exchange(options.has_source, true)) options.source += '\n';
  options.source += text;
  return true;
}

bool add_source_file(AwkOptions& options, Process& process, std::string_view path) {
  Result<Reader> file = process.open_reader(path);
  if (!file && file.error() == Errno::NotFound) {
    if (Result<Reader> suffixed = process.open_reader(String(path) + ".awk")) file = std::move(suffixed);
  }
  if (file) return add_source(options, process, file->all());
  process.fail("fatal: cannot open source file `{}' for reading: {}", path, describe(file.error()));
  return false;
}

bool add_assignment(AwkOptions& options, Process& process, std::string_view text) {
  if (text.starts_with("inplace::suffix=") || text.starts_with("INPLACE_SUFFIX=")) {
    options.backup_suffix = text.substr(text.find('=') + 1);
    if (text.starts_with("inplace::")) return true;
  }
  const size_t length = awk::assigned_name_length(text);
  if (length == 0) process.fail("fatal: `{}' argument to `-v' not in `var=value' form", text);
  else options.assignments.emplace_back(text.substr(0, length), text.substr(length + 1));
  return length > 0;
}

bool include_library(AwkOptions& options, Process& process, std::string_view name) {
  options.in_place = name == "inplace" || name == "inplace.awk";
  if (!options.in_place) process.lack(formatted("-i {}", name));
  return options.in_place;
}

bool set_separator(AwkOptions& options, Process& /*process*/, std::string_view separator) {
  options.assignments.emplace_back("FS", separator);
  return true;
}

constexpr Option<AwkOptions> kAwkOptions[] = {
    {'F', "field-separator", set_separator, "FS", "split records into fields at FS"},
    {'v', "assign", add_assignment, "NAME=VALUE", "set a variable before BEGIN"},
    {'f', "file", add_source_file, "FILE", "read the program from FILE"},
    {'e', "source", add_source, "TEXT", "add TEXT to the program"},
    {'i', "include", include_library, "inplace", "replace each FILE with what is printed for it"},
    {'b', "characters-as-bytes", &AwkOptions::bytes, "treat text as bytes, whatever the locale"},
    {'r', "re-interval", kNoEffect},
    {'O', "optimize", kNoEffect},
    {'s', "no-optimize", kNoEffect},
    {'N', "use-lc-numeric", kNoEffect},
    {'c', "traditional", kLacking},
    {'P', "posix", kLacking},
    {'E', "exec", kLacking, "FILE"},
    {'l', "load", kLacking, "LIBRARY"},
    {'L', "lint", kLacking, "[LEVEL]"},
    {'t', "lint-old", kLacking},
    {'M', "bignum", kLacking},
    {'n', "non-decimal-data", kLacking},
    {'S', "sandbox", kLacking},
    {'d', "dump-variables", kLacking, "[FILE]"},
    {'D', "debug", kLacking, "[FILE]"},
    {'o', "pretty-print", kLacking, "[FILE]"},
    {'p', "profile", kLacking, "[FILE]"},
    {'g', "gen-pot", kLacking},
    {'I', "trace", kLacking},
    {'C', "copyright", kLacking},
    {'W', "", kLacking, "OPTION"},
};

Status report_syntax_error(Process& process, std::string_view source, const awk::SyntaxError& error) {
  charge(price::kUnwind);
  const std::string_view message = error.message;
  if (error.offset == kNowhere) {
    process.warn("cmd. line:{}: error: {}", error.line, message);
    return kSyntaxError;
  }
  const size_t start = source.substr(0, error.offset).rfind('\n') + 1;
  process.warn("cmd. line:{}: {}", error.line, source.substr(start, source.find('\n', start) - start));
  process.warn("cmd. line:{}: {}^ {}", error.line, std::string_view(String(error.offset - start, ' ')), message);
  return kSyntaxError;
}

// Gives the status of `step`, or reports its fatal error.
Status guarded(Process& process, const awk::Interpreter* interpreter, FunctionRef<Status()> step) {
  Status status = 0;
  const std::optional<awk::Fatal> error = caught<awk::Fatal>([&] { status = step(); });
  if (!error) return status;
  charge(price::kUnwind);
  const std::string_view message = error->message;
  const uint32_t line = interpreter != nullptr ? interpreter->line() : 0;
  if (error->lacking) process.lack(message);
  else if (line > 0) process.warn("cmd. line:{}: fatal: {}", line, message);
  else process.warn("fatal: {}", message);
  return kFatalError;
}

Status compile_source(Process& process, std::string_view source, awk::Program& program) {
  const std::optional<awk::SyntaxError> error = caught<awk::SyntaxError>([&] {
    awk::Syntax syntax;
    awk::parse(source, program, syntax);
    awk::compile(syntax, program);
  });
  return error ? report_syntax_error(process, source, *error) : 0;
}

Status run_awk(Process& process, const AwkOptions& options, Operands operands) {
  if (!options.has_source && operands.empty()) {
    usage_error(process, "no program given");
    return kSyntaxError;
  }
  const std::string_view source = options.has_source ? options.source : operands[0];
  awk::Program program;
  if (const Status status = guarded(process, nullptr, [&] { return compile_source(process, source, program); }))
    return status;
  awk::Interpreter interpreter(process, program, process.utf8() && !options.bytes);
  awk::InPlace in_place(process);
  in_place.backup_suffix = options.backup_suffix;
  const Status status = guarded(process, &interpreter, [&] {
    if (!interpreter.check_patterns()) return kSyntaxError;
    interpreter.prepare(operands.subspan(options.has_source ? 0 : 1));
    for (const auto& [name, value] : options.assignments) interpreter.assign(name, value);
    return interpreter.run(options.in_place ? &in_place : nullptr);
  });
  in_place.abandon();
  return guarded(process, nullptr, [&] {
    interpreter.channels().close_all();
    return status;
  });
}

constexpr Utility awk_named(std::string_view name) {
  return utility<run_awk, kAwkOptions>(name, "[OPTION]... PROGRAM [FILE | NAME=VALUE]...",
                                       "run a program of patterns and actions over records of text",
                                       {"GNU Awk 5.2", kFatalError, true});
}

}  // namespace

extern constexpr Utility kAwk = awk_named("awk");
extern constexpr Utility kGawk = awk_named("gawk");

}  // namespace fuelsh
