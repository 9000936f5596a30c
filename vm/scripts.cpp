// Running text: scripts, eval, source, and the fragments that variables and subscripts hold.
#include <algorithm>

#include "runtime/base/override.h"
#include "runtime/base/recursion.h"
#include "runtime/state/history.h"
#include "vm/ops.h"

namespace fuelsh {
namespace {

constexpr size_t kLargestPiece = 64 << 10;

int count_lines(std::string_view text) { return static_cast<int>(std::ranges::count(text, '\n')); }

}  // namespace

ParseState Vm::parse_state() const {
  const StringMap<Value>* aliases = option(ShellOption::ExpandAliases) ? commands.aliases() : nullptr;
  return {.aliases = aliases != nullptr && !aliases->empty() ? aliases : nullptr,
          .extglob = option(ShellOption::ExtGlob),
          .posix = option(ShellOption::Posix),
          .dash = is_dash()};
}

uint64_t Vm::parse_key() const {
  const ParseState now = parse_state();
  return (now.aliases != nullptr ? uint64_t{commands.alias_version()} + 1 : 0) << 2 | uint64_t{now.extglob} << 1 |
         uint64_t{now.posix};
}

void Vm::run_chunk(Unit& unit, size_t chunk, const Origin& origin) {
  Frame running(frame, unit, unit.program->chunks[chunk], origin);
  with_stack_room([&] { execute(running); });
}

// bash parses as it goes. All is compiled at once, and the rest again if a line changes how it parses. After a second
// such line it goes in pieces, which start small and grow, so that little is compiled in vain. It is paid for once.
void Vm::run_text(std::string_view text, Origin origin, Slot callee) {
  if (text.size() > loader.limits.size) {
    error("syntax error: the script has {} bytes (limit {}; raise it with --max-script)", text.size(),
          loader.limits.size);
    set_status(2);
    flow = Flow::SyntaxError;
    return;
  }
  String cleaned;
  if (contains(text, '\0')) {
    charge_bytes(text.size(), price::kByteLoop);
    std::ranges::remove_copy(text, std::back_inserter(cleaned), '\0');
    text = cleaned;
  }
  const Override<std::string_view> unnamed(process.name, {});
  size_t least_bytes = 1;
  for (int pieces = 0; !text.empty(); pieces = std::min(pieces + 1, 2)) {
    // Under aliases a piece's whole syntax tree is held at once.
    const bool whole =
        pieces == 0 || (pieces == 1 && (text.size() <= kLargestPiece || parse_state().aliases == nullptr));
    const Grammar grammar = whole ? Grammar::Script : Grammar::FirstLines;
    const Ref<Unit> unit = loader.load(text, grammar, parse_state(), grammar == Grammar::Script && frame != nullptr,
                                       {.already_read = pieces > 0, .least_bytes = least_bytes});
    Frame running(frame, *unit, unit->program->chunks[0], origin);
    running.callee = callee;
    running.parse_key = parse_key();
    with_stack_room([&] { execute(running); });
    const size_t used = flow == Flow::Reparse ? static_cast<size_t>(running.pc->b) : unit->program->source.size();
    least_bytes = flow == Flow::Reparse ? 1 : std::min(2 * used + 64, kLargestPiece);
    if (flow == Flow::Reparse) flow = Flow::None;
    if (flow != Flow::None || used == text.size()) return;
    origin.line_base += count_lines(text.substr(0, used));
    text.remove_prefix(used);
  }
}

// Takes no more of standard input than each command's own text, so that the command can read what follows.
void Vm::run_stream(const Origin& first) {
  Origin origin = first;
  Bytes text;
  for (bool ended = false; flow == Flow::None && !(ended && text.empty());) {
    const Ref<Stream> input(process.descriptors[0]);
    const Result<Bytes> more = input ? input->read(std::max(text.size(), size_t{4096})) : Errno::BadDescriptor;
    ended = more->empty();
    charge_bytes(more->size(), price::kScan);
    text.append(*more);
    if (text.size() > loader.limits.size) return run_text(text, origin);
    if (!ended && !contains(*more, '\n')) continue;
    const std::string_view whole_lines = ended ? text.view() : text.view().substr(0, text.view().rfind('\n') + 1);
    if (whole_lines.empty() || (!ended && whole_lines.ends_with("\\\n"))) continue;
    if (contains(whole_lines, '\0')) {  // NULs are dropped, so there is no exact place to read on from
      text.append(Reader(input).all());
      return run_text(text, origin);
    }
    const Ref<Unit> unit = loader.load(whole_lines, Grammar::FirstLines, parse_state(), false);
    if (unit->program->incomplete && !ended) continue;
    const std::string_view used = unit->program->source;
    if (used.size() < text.size() && input) input->unread(text.slice(used.size()));
    ended = ended && used.size() == text.size();
    text = {};
    Frame running(frame, *unit, unit->program->chunks[0], origin);
    running.parse_key = parse_key();
    execute(running);
    origin.line_base += count_lines(used);
  }
}

Value Vm::run_fragment(std::string_view text, Grammar grammar) {
  charge(price::kFunction);
  // An expression counts its own depth, with bash's error rather than a trap.
  std::optional<DepthGuard> depth;
  if (grammar != Grammar::Arithmetic) depth.emplace(process.scheduler());
  text = text.substr(0, text.find('\0'));  // a utility can pass one, and the compiler would take it for a hole
  const Ref<Unit> unit = loader.load(text, grammar, parse_state(), true);
  const bool counts_from_one = grammar != Grammar::Arithmetic && !unit->program->sites.empty();
  const Origin origin{frame != nullptr ? frame->origin.file : Value(), line() - (counts_from_one ? 1 : 0)};
  Frame running(frame, *unit, unit->program->chunks[0], origin);
  running.is_fragment = true;
  result.clear();
  with_stack_room([&] { execute(running); });
  return std::move(result);
}

Status Vm::eval(std::string_view text) {
  if (trim_space(text).empty()) return 0;
  charge(price::kFunction);
  const DepthGuard depth(process.scheduler());
  if (eval_assignment(text)) return 0;
  const Override deeper = tracer.deeper();
  const uint64_t lines_before = lines_started;
  run_text(text, {frame->origin.file, is_dash() ? 0 : line() - 1, "eval"});
  if (flow == Flow::SyntaxError) {
    flow = Flow::None;
    note_misuse(Misuse::Syntax);
    return 2;
  }
  return lines_started == lines_before ? 0 : status();
}

Status Vm::source(std::string_view text, std::string_view path, Arguments arguments) {
  charge(price::kFunction);
  const DepthGuard depth(process.scheduler());
  const uint64_t lines_before = lines_started;
  const HiddenTraps hidden(*this, option(ShellOption::FuncTrace) ? 0 : state.traps.active() & trap_bit(kDebugTrap));
  {
    const Override deeper = tracer.deeper();
    const Override source_depth(state.source_depth, state.source_depth + 1);
    const Positionals outer = state.arguments;
    if (!arguments.empty()) set_arguments(arguments);
    const Ref<Array> given = state.arguments.owner;
    run_text(text, {Value(path)}, Frame::kSourced);
    // What the file sets with `set --` stays, except in a function.
    if (!arguments.empty() && (state.arguments.owner == given || scopes.function_scope() > 0)) state.arguments = outer;
  }
  if (flow == Flow::SyntaxError) note_misuse(Misuse::Syntax);
  if (flow == Flow::Return || flow == Flow::SyntaxError) flow = Flow::None;
  if (lines_started == lines_before && flow != Flow::DashError && text.size() <= loader.limits.size) set_status(0);
  if (flow == Flow::None) trap_runner.run(kReturnTrap);
  return status();
}

void op_Line(Vm& vm, Frame& frame, const Instruction& in) {
  if (frame.parse_key != vm.parse_key()) {
    vm.flow = Flow::Reparse;
    return;
  }
  if (vm.option(ShellOption::OneCommand) && vm.lines_started > 0 && frame.outer == nullptr &&
      vm.state.source_flag != 'c') {
    return vm.exit(vm.status());
  }
  ++vm.lines_started;
  frame.next_line = &in + in.c;
  if (vm.option(ShellOption::NoExec) && !vm.state.interactive && !in.has(mode::kUnreadable)) vm.flow = Flow::SkipLine;
  if (!vm.option(ShellOption::Verbose) && !vm.option(ShellOption::History)) return;
  const std::string_view text = frame.unit.program->text(frame.site()->command);
  if (vm.option(ShellOption::History) && frame.outer == nullptr) record_command(vm, text);
  if (vm.option(ShellOption::Verbose) && (!vm.is_dash() || frame.origin.label.empty()))  // dash echoes only files
    vm.process.write_error(text.ends_with('\n') ? String(text) : String(text) + '\n');
}

void op_SyntaxError(Vm& vm, Frame& frame, const Instruction& in) {
  if (vm.is_dash()) {
    vm.error("{}", vm.get(frame, in.b).str());
    return vm.fatal();
  }
  const std::string_view source = frame.unit.program->source;
  const Text name(frame.origin.file.is_empty_text() ? vm.state.name : frame.origin.file);
  const String heading = formatted("{}: {}{}line {}: ", name.view(), frame.origin.label,
                                   frame.origin.label.empty() ? "" : ": ", frame.line());
  Value message = vm.get(frame, in.b);
  const size_t evidence = message.str().rfind('\n');
  vm.process.write_error(formatted("{}{}\n", heading, message.view().substr(0, evidence)));
  if (evidence != kNowhere) vm.process.write_error(formatted("{}{}\n", heading, message.view().substr(evidence + 1)));
  const auto after = static_cast<AfterError>(in.c);
  if (after == AfterError::SkipLine) return vm.set_status(1);
  charge_bytes(source.size(), price::kScan);
  if (find_text(source, "\r\n") != kNowhere) vm.process.write_error(heading + String(kCarriageReturnHint) + '\n');
  if (after == AfterError::Exit && vm.state.source_flag == 'c' && vm.state.subshell_depth == 0) return vm.fatal(127);
  if (after == AfterError::Exit && frame.outer != nullptr) return vm.fatal(1);
  if (after != AfterError::StopKeepingStatus || frame.outer != nullptr) vm.set_status(2);
  vm.flow = Flow::SyntaxError;
}

void op_Fail(Vm& vm, Frame& frame, const Instruction& in) {
  if (in.has(mode::kBashism)) {
    if (vm.state.called_sh && !vm.process.kernel().as_linux)
      vm.process.kernel().note_unsupported(
          "sh", formatted("{}, which differs in Debian's sh; use --sh dash or --linux (L-SH-001)",
                          vm.get(frame, in.b).str()));
    return;
  }
  if (in.has(mode::kArithmetic)) return vm.fail_arithmetic(vm.get(frame, in.b).str());
  vm.error("{}", vm.get(frame, in.b).str());
  if (in.has(mode::kCommand) && vm.option(ShellOption::Posix)) vm.fatal(2);
  else if (in.has(mode::kCommand)) vm.set_status(1);
  else if (!in.has(mode::kWarning)) vm.abandon();
}

void op_Result(Vm& vm, Frame& frame, const Instruction& in) { vm.result = vm.take(frame, in.b); }

}  // namespace fuelsh
