#include "builtins/awk/command_line.h"
#include "builtins/awk/interpreter.h"
#include "builtins/awk/syntax.h"
#include "runtime/base/caught.h"

namespace fuelsh {
namespace awk {
namespace {

constexpr Status kSyntaxError = 1;
constexpr Status kFatalError = 2;

Status report_syntax_error(Process& process, const Sources& sources, const SyntaxError& error) {
  charge(price::kUnwind);
  const std::string_view message = error.message;
  const String place = sources.locate(error.line);
  if (error.offset == kNowhere) {
    process.warn("{}: error: {}", place, message);
    return kSyntaxError;
  }
  const std::string_view text = sources.holding(error.line).text;
  const size_t start = text.substr(0, error.offset).rfind('\n') + 1;
  process.warn("{}: {}", place, text.substr(start, text.find('\n', start) - start));
  process.warn("{}: {}^ {}", place, String(error.offset - start, ' '), message);
  return kSyntaxError;
}

// Gives the status of `step`, or reports its fatal error.
Status guarded(Process& process, const Sources& sources, const Interpreter* interpreter, FunctionRef<Status()> step) {
  Status status = 0;
  const std::optional<Fatal> error = caught<Fatal>([&] { status = step(); });
  if (!error) return status;
  charge(price::kUnwind);
  const uint32_t line = interpreter != nullptr ? interpreter->line() : 0;
  if (error->lacking) process.lack(error->message);
  else if (line > 0) process.warn("{}: fatal: {}", sources.locate(line), interpreter->explain(error->message));
  else process.warn("fatal: {}", error->message);
  return kFatalError;
}

void gather_sources(const CommandLine& line, Sources& sources) {
  sources.extensions = line.extensions;
  for (const auto& [origin, argument] : line.sources) {
    Errno error = Errno::Ok;
    if (origin == CommandLine::Origin::Text) {
      sources.add_text(argument);
    } else if (origin == CommandLine::Origin::File) {
      error = sources.add_file(argument);
    } else {
      const Result<const Source*> library = sources.include(argument);
      if (library && *library != nullptr) sources.given.push_back(*library);
      error = library.error();
    }
    if (failed(error)) fatal(formatted("cannot open source file `{}' for reading: {}", argument, describe(error)));
  }
}

Status build_program(Process& process, const CommandLine& line, Sources& sources, Program& program) {
  gather_sources(line, sources);
  for (const auto& [name, value] : line.assignments) program.declare(without_default_namespace(name));
  if (line.dump) {
    program.declare("SYMTAB");
    program.declare("FUNCTAB");
  }
  const std::optional<SyntaxError> error = caught<SyntaxError>([&] {
    Syntax syntax;
    parse(sources, program, syntax);
    for (const std::string_view name : {InPlace::kEnable, InPlace::kSuffix, InPlace::kOldSuffix}) {
      if (sources.in_place) program.declare(name);
    }
    compile(syntax, program);
  });
  return error ? report_syntax_error(process, sources, *error) : 0;
}

Dialect dialect_of(const Process& process, const CommandLine& line) {
  if (line.posix || process.getenv("POSIXLY_CORRECT")) return Dialect::Posix;
  return line.traditional ? Dialect::Traditional : Dialect::Gawk;
}

Status run_awk(const Utility& self, Process& process, Operands arguments) {
  CommandLine line;
  if (const std::optional<Status> status = read_command_line(self, process, arguments, line)) return *status;
  Sources sources(&process);
  Program program(dialect_of(process, line));
  const auto build = [&] { return build_program(process, line, sources, program); };
  if (const Status status = guarded(process, sources, nullptr, build)) return status;
  Interpreter interpreter(process, program,
                          {.utf8 = process.utf8() && !line.bytes,
                           .sandboxed = line.sandboxed,
                           .assigns_operands = !line.only_files,
                           .command_line = arguments});
  InPlace in_place(process);
  const Status status = guarded(process, sources, &interpreter, [&] {
    if (!interpreter.check_patterns()) return kSyntaxError;
    interpreter.prepare(line.operands);
    for (const auto& [name, value] : line.assignments) interpreter.assign(name, value);
    const Status outcome = interpreter.run(sources.in_place ? &in_place : nullptr);
    if (line.dump) interpreter.dump_variables(line.dump->empty() ? "awkvars.out" : *line.dump);
    return outcome;
  });
  in_place.abandon();
  return guarded(process, sources, nullptr, [&] {
    interpreter.channels().close_all();
    return status;
  });
}

constexpr Utility named(std::string_view name) {
  return {name,    "PROGRAM [FILE | NAME=VALUE]...", "run a program of patterns and actions over records of text",
          run_awk, option_table<kOptions>(),         {"GNU Awk 5.2", kFatalError, true}};
}

}  // namespace
}  // namespace awk

extern constexpr Utility kAwk = awk::named("awk");
extern constexpr Utility kGawk = awk::named("gawk");

}  // namespace fuelsh
