// Programs, their lines and their chunks.
#include "compiler/lowering.h"

#include <algorithm>

#include "runtime/base/caught.h"
#include "runtime/base/format.h"
#include "runtime/base/sort.h"

namespace fuelsh {

using namespace ast;

void Lowering::lower(Grammar grammar, size_t least_bytes) {
  if (source_.size() > INT32_MAX) trap(TrapKind::Memory);
  program_.chunks.emplace_back();
  out_.begin_chunk(0);
  size_t used = source_.size();
  if (grammar == Grammar::Script) used = lower_lines(SIZE_MAX);
  else if (grammar == Grammar::FirstLines) used = lower_lines(least_bytes);
  else lower_text(grammar);
  end_chunk();

  for (size_t index = 0; index < pending_.size(); ++index) {
    const PendingChunk chunk = pending_[index];
    out_.begin_chunk(pending_chunk_ = index + 1);
    one_line_ = chunk.one_line;
    set_site(site_.line = chunk.line, {});
    in_simple_task_ = chunk.simple_task;
    last_command_.reset();
    if (chunk.subshell_task) {
      subshell_task(chunk.body->as<Block>());
    } else if (chunk.body != nullptr) {
      command(*chunk.body);
    } else {
      out_.emit(Op::Push, {}, out_.constant(chunk.text));
      out_.emit(Op::Call, {}, out_.name("eval"));
    }
    end_chunk();
  }
  out_.end_program();
  merge_sort(recoveries_, [](const PendingRecovery& a, const PendingRecovery& b) { return a.end < b.end; });
  for (const PendingRecovery& each : recoveries_) {
    program_.recoveries.push_back({each.begin, each.end, out_.position_of(each.resume),
                                   static_cast<uint16_t>(each.truth.index), each.when_skipped});
  }
  program_.source = source_.substr(0, used);
}

// Gives how much of the source that took.
size_t Lowering::lower_lines(size_t least_bytes) {
  Parser parser(source_, 1, state_, arena_);
  parser.may_skim = program_.defers_bodies;
  for (bool more = true; more;) {
    const size_t start = parser.offset();
    const Arena::Mark tree = arena_.mark();
    const size_t put_off = pending_.size() + fallbacks_.size();
    const int line = parser.line();
    const Command* commands = nullptr;
    std::optional<SyntaxError> error = caught<SyntaxError>([&] { commands = parser.parse_line(); });
    if (commands == nullptr && !error) break;
    if (error) parser.recover(*error);

    const Label next = out_.label();
    set_site(line, source_.substr(start, parser.offset() - start));
    out_.emit(Op::Line, {}, static_cast<int32_t>(start), next, error ? mode::kUnreadable : 0);
    program_.lone_definition.reset();
    for (const Parser::Warning& warning : std::exchange(parser.warnings, {})) {
      set_site(warning.line, {});
      fail("warning: " + warning.message, mode::kWarning);
    }
    if (!parser.bashism.empty()) {
      set_site(parser.bashism_line, {});
      fail(std::exchange(parser.bashism, {}), mode::kBashism);
    }
    program_.incomplete = error ? error->incomplete : parser.cut_short;
    if (error) {
      set_site(error->line, {});
      if (!error->evidence.empty()) error->message.append("\n").append(error->evidence);
      out_.emit(Op::SyntaxError, {}, out_.constant(error->message), static_cast<int32_t>(error->after));
      program_.has_syntax_error = true;
      if (error->after != AfterError::SkipLine) {
        out_.place(next);
        return source_.size();
      }
    } else {
      const uint32_t begin = out_.here();
      command(*commands);
      if (begin == 1 && out_.here() == 2 && program_.code.back().op == Op::Define) program_.lone_definition = begin;
    }
    out_.place(next);
    // The next line's tree may take this one's place, unless some of it is still to be lowered.
    if (put_off == pending_.size() + fallbacks_.size() && state_.aliases == nullptr) arena_.release_to(tree);
    more = parser.offset() < least_bytes;
  }
  return parser.offset();
}

void Lowering::lower_text(Grammar grammar) {
  if (grammar == Grammar::Arithmetic) {
    const Reg result = out_.reg();
    out_.emit(Op::BoxInt, result, evaluate({.text = source_}, false));
    return out_.emit(Op::Result, {}, Source(result));
  }
  Parser parser(source_, 1, state_, arena_);
  Chain<Element> list;
  const Word* word = nullptr;
  const std::optional<SyntaxError> error = caught<SyntaxError>([&] {
    if (grammar == Grammar::Elements || grammar == Grammar::Pairs) list = parser.parse_elements('\0');
    else word = parser.parse_word(grammar == Grammar::Template ? WordMode::HereDocument : WordMode::Subscript);
  });
  if (error) return fail(error->message);
  if (word != nullptr) return out_.emit(Op::Result, {}, text(word));
  const IntReg mark = out_.int_reg();
  const Reg result = out_.reg();
  out_.emit(Op::MarkFields, mark);
  if (grammar == Grammar::Pairs) pairs(list);
  else elements(list);
  out_.emit(Op::TakeFields, result, mark);
  out_.emit(Op::Result, {}, Source(result));
}

void Lowering::end_chunk() {
  out_.end_chunk();
  for (const Fallback& fallback : fallbacks_) emit_fallback(fallback);
  fallbacks_.clear();
}

// Chunks are lowered one after another, so that each one's code is contiguous and nesting costs no stack.
int32_t Lowering::defer(const Command* body, std::string_view text) {
  pending_.push_back({body, site_.line, text});
  pending_.back().one_line = one_line_ || (!text.empty() && !contains(text, '\n'));
  program_.chunks.emplace_back();
  return static_cast<int32_t>(pending_.size());
}

int32_t Lowering::defer_task(const Command& body) {
  const int32_t chunk = defer(&body);
  pending_.back().subshell_task = body.kind == CommandKind::Subshell;
  if (body.kind != CommandKind::Simple) return chunk;
  pending_.back().simple_task = true;
  set_site(body.line, body.source);
  out_.mark_command_start();
  out_.emit(Op::Announce);
  return chunk;
}

void Lowering::set_site(int line, std::string_view source, std::string_view trace) {
  // The site is not passed whole, since reading back what has just been written in parts would stall.
  const int32_t own_line = one_line_ ? site_.line : line;
  const Bytecode::Span command = out_.span(source);
  const Bytecode::Span traced = out_.span(trace);
  site_ = {0, own_line, command, traced};
  out_.add_site(own_line, command, traced);
}

void Lowering::begin_command(const Command& command, std::string_view trace) {
  set_site(command.line, command.source, trace);
  last_command_ = site_;
  if (!in_simple_task_) out_.mark_command_start();
}

void Lowering::fail(std::string_view message, uint8_t mode) {
  out_.emit(Op::Fail, {}, out_.constant(message), {}, mode);
}

}  // namespace fuelsh
