// Lists, pipelines and compound commands.
#include "compiler/lowering.h"
#include "runtime/base/format.h"

namespace fuelsh {

using namespace ast;

namespace {

bool is_literal_pattern(const Word& word) {
  for (const Part& part : word.parts) {
    if (part.kind != PartKind::Literal || (!part.quoted && contains_any(part.text, "*?[("))) return false;
  }
  return true;
}

bool is_all_quoted(const Word& word) {
  for (const Part& part : word.parts) {
    if (!part.quoted) return false;
  }
  return true;
}

}  // namespace

void Lowering::command(const Command& node) {
  const RegScope registers(out_);
  out_.pay(price_of(node));
  if (node.kind == CommandKind::Simple) {
    const uint32_t begin = out_.here();
    simple(node.as<Simple>());
    return out_.end_command(begin);
  }
  if (node.redirects.empty() && !node.substitutes_processes) return descend([&] { bare_command(node); });

  const Label failed = out_.label();
  const Label done = out_.label();
  const std::optional<Bytecode::Site> previous = last_command_;
  set_site(node.line, node.source);
  out_.emit(Op::ScopeBegin, {}, out_.name({}), failed);
  for (const Redirect& each : node.redirects) {
    const RegScope target_registers(out_);
    redirect(each, redirect_target(each));
  }
  descend([&] { bare_command(node); });
  out_.emit(Op::ScopeEnd);
  out_.jump(Op::Jump, done);
  out_.place(failed);
  // A compound command never becomes BASH_COMMAND, so the ERR trap hears of the one before it.
  if (previous && !out_.tested) out_.add_site(*previous);
  check_status();
  out_.place(done);
}

// `( ... ) &` is one process, not one inside another: `$!` is the subshell, and its traps get the signals.
void Lowering::subshell_task(const Block& node) {
  out_.pay(price_of(node));
  const Label done = out_.label();
  set_site(node.line, node.source);
  // The scope has no end, so that the EXIT trap is redirected too.
  if (!node.redirects.empty() || node.substitutes_processes) out_.emit(Op::ScopeBegin, {}, out_.name({}), done);
  for (const Redirect& each : node.redirects) {
    const RegScope registers(out_);
    redirect(each, redirect_target(each));
  }
  command(*node.body);
  out_.place(done);
}

void Lowering::bare_command(const Command& node) {
  switch (node.kind) {
    case CommandKind::Simple: return simple(node.as<Simple>());
    case CommandKind::Pipeline: return pipeline(node.as<Pipeline>());
    case CommandKind::AndOr: return and_or(node.as<Sequence>());
    case CommandKind::List: return list(node.as<Sequence>());
    case CommandKind::Group: return command(*node.as<Block>().body);
    case CommandKind::If: return if_command(node.as<If>());
    case CommandKind::Loop: return while_loop(node.as<Loop>());
    case CommandKind::For: return for_loop(node.as<For>());
    case CommandKind::ArithmeticFor: return arithmetic_for(node.as<ArithmeticFor>());
    case CommandKind::Case: return case_command(node.as<Case>());
    case CommandKind::Function: return function(node.as<Block>());
    case CommandKind::Test: return test_command(node.as<Test>());
    case CommandKind::Subshell:
      set_site(node.line, node.source);
      out_.emit(Op::Subshell, {}, defer(node.as<Block>().body));
      return check_status();
    case CommandKind::Coproc:
      set_site(node.line, node.source);
      return out_.emit(Op::Coproc, {}, defer(node.as<Block>().body), out_.constant(node.as<Block>().name));
    case CommandKind::Arithmetic: {
      const Label failed = out_.label();
      out_.set_status(arithmetic_command(*node.as<Arithmetic>().expression, node.line, failed), failed);
      return check_status();
    }
  }
}

void Lowering::tested_command(const Command& node) {
  const bool outer = std::exchange(out_.tested, true);
  command(node);
  out_.tested = outer;
}

void Lowering::check_status() {
  if (!out_.tested && !in_simple_task_) out_.emit(Op::CheckStatus);
}

void Lowering::list(const Sequence& node) {
  for (const Command& item : node.items) {
    if (item.separator != Separator::Background) {
      command(item);
      continue;
    }
    set_site(item.line, item.source);
    const Pipeline* stages = item.kind == CommandKind::Pipeline ? &item.as<Pipeline>() : nullptr;
    const bool only_pipeline = stages != nullptr && stages->items.size > 1 && !stages->timed && !stages->negated;
    out_.emit(Op::Background, {}, defer_task(item), {}, only_pipeline ? mode::kOnlyPipeline : 0);
  }
}

void Lowering::and_or(const Sequence& node) {
  // A failure skips a whole run of && at once, and a success a run of ||, to just after the item that ends the run.
  Label skipped = out_.label();
  Separator run = node.items.first->separator;
  for (const Command& item : node.items) {
    if (item.next == nullptr) {
      command(item);
      break;
    }
    tested_command(item);
    const Label previous = item.separator != run ? std::exchange(skipped, out_.label()) : skipped;
    out_.jump_on_status(item.separator == Separator::Or, skipped);
    if (std::exchange(run, item.separator) != item.separator) out_.place(previous);
  }
  out_.place(skipped);
}

void Lowering::pipeline(const Pipeline& node) {
  const IntReg started = out_.int_reg();
  if (node.timed) {
    out_.int_reg();
    set_site(node.line, node.source);
    out_.emit(Op::TimeBegin, started);
  }
  const bool outer = std::exchange(out_.tested, out_.tested || node.negated);
  if (node.items.empty()) {
    out_.emit(Op::SetStatus);
  } else if (node.items.size == 1) {
    command(*node.items.first);
  } else {
    set_site(node.items.first->line, node.items.last->source);
    const auto first = static_cast<int32_t>(program_.chunks.size());
    for (const Command& stage : node.items) defer_task(stage);
    out_.emit(Op::Pipeline, {}, first, static_cast<int32_t>(node.items.size));
  }
  out_.tested = outer;
  if (node.timed) out_.emit(Op::TimeEnd, started, {}, {}, node.posix_time ? mode::kPosixFormat : 0);
  if (node.negated) out_.emit(Op::NegateStatus);
  else if (node.items.size > 1) check_status();
}

void Lowering::if_command(const If& node) {
  const Label done = out_.label();
  for (const Branch& branch : node.branches) {
    if (branch.condition == nullptr) {
      command(*branch.body);
      break;
    }
    const Label next = out_.label();
    tested_command(*branch.condition);
    out_.jump_on_status(false, next);
    command(*branch.body);
    out_.jump(Op::Jump, done);
    out_.place(next);
    if (branch.next == nullptr) out_.emit(Op::SetStatus);
  }
  out_.place(done);
}

void Lowering::while_loop(const Loop& node) {
  set_site(node.line, node.source);
  const Label body = out_.label();
  const Label next = out_.label();
  const Label test = out_.label();
  const Label done = out_.label();
  const IntReg status = out_.int_reg();
  out_.emit(Op::IntConstant, status);
  out_.emit(Op::LoopEnter, {}, done, next);
  out_.jump(Op::Jump, test);
  out_.place(body);
  command(*node.body);
  out_.place(next);
  out_.emit(Op::SaveStatus, status);
  out_.place(test);
  tested_command(*node.condition);
  out_.jump_on_status(!node.until, body, mode::kRepeats);
  out_.emit(Op::RestoreStatus, status);
  out_.place(done);
  out_.emit(Op::LoopLeave);
}

void Lowering::for_loop(const For& node) {
  String heading = formatted("{} {} in", node.select ? "select" : "for", node.name);
  for (const Word& word : node.words) heading.append(" ").append(word.source);
  if (!node.has_words) heading += " \"$@\"";
  set_site(node.line, heading);
  site_.trace = site_.command;
  const Bytecode::Site site = site_;
  if (!is_name(node.name)) {
    fail(formatted("`{}': not a valid identifier", node.name), mode::kCommand);
    return check_status();
  }
  const Reg items = out_.reg();
  const Reg index = out_.reg();
  const IntReg mark = out_.int_reg();
  out_.emit(Op::MarkFields, mark);
  for (const Word& word : node.words) fields(word);
  if (!node.has_words) {
    out_.emit(Op::LoadSpecial, items, '@');
    out_.emit(Op::PushQuoted, {}, Source(items));
  }
  out_.emit(Op::TakeFields, items, mark);
  out_.emit(Op::Move, index, out_.constant("0"));

  const Label body = out_.label();
  const Label next = out_.label();
  const Label done = out_.label();
  out_.emit(Op::LoopEnter, {}, done, next);
  out_.jump(Op::Jump, next);
  out_.place(body);
  command(*node.body);
  out_.place(next);
  out_.add_site(site_ = site);
  out_.emit(node.select ? Op::Select : Op::ForNext, items, out_.name(node.name), body, mode::kRepeats);
  out_.place(done);
  out_.emit(Op::LoopLeave);
  out_.emit(Op::Move, items, out_.constant(""));
}

void Lowering::arithmetic_for(const ArithmeticFor& node) {
  set_site(node.line, node.source);
  const Label body = out_.label();
  const Label next = out_.label();
  const Label done = out_.label();
  const auto clause = [&](const Word& word) {
    const RegScope registers(out_);
    out_.pay(syntax_price::kCommand + price_of_arithmetic(word));
    const IntReg truth = arithmetic_command(word, node.line, done);
    recoveries_.back().when_skipped = false;
    return truth;
  };
  const auto is_blank_clause = [](const Word& word) { return trim_space(word.source).empty(); };
  out_.emit(Op::LoopEnter, {}, done, next);
  if (!is_blank_clause(*node.start)) clause(*node.start);
  // The first test stands apart, so that $? is touched only when the body never runs.
  const bool endless = is_blank_clause(*node.test);
  if (!endless) {
    out_.emit(Op::JumpIfNonZero, clause(*node.test), {}, body);
    out_.emit(Op::SetStatus);
    out_.jump(Op::Jump, done);
  }
  out_.place(body);
  command(*node.body);
  out_.place(next);
  if (!is_blank_clause(*node.step)) clause(*node.step);
  if (endless) out_.jump(Op::Jump, body, mode::kRepeats);
  else out_.emit(Op::JumpIfNonZero, clause(*node.test), {}, body, mode::kRepeats);
  out_.place(done);
  out_.emit(Op::LoopLeave);
}

void Lowering::case_command(const Case& node) {
  const uint32_t begin = out_.here();
  set_site(node.line, formatted("case {} in ", node.subject->source));
  site_.trace = site_.command;
  --site_.trace.size;
  out_.add_site(site_);
  out_.mark_command_start();
  const Reg subject = out_.reg();
  {
    const RegScope registers(out_);
    out_.emit(Op::CaseSubject, subject, text(node.subject));
  }
  // After ;;& the status of the arm that ran must outlast the patterns that do not match.
  const IntReg status = out_.int_reg();
  bool resumes = false;
  for (const CaseArm& arm : node.arms) resumes |= arm.end == CaseEnd::TestNext;
  if (resumes) out_.emit(Op::IntConstant, status);

  Vector<std::pair<Label, Label>> labels;  // each arm's body, and the tests after its own
  for (const CaseArm& arm : node.arms) {
    const auto [body, after] = labels.emplace_back(out_.label(), out_.label());
    for (const Word& pattern : arm.patterns) {
      const RegScope registers(out_);
      out_.pay(syntax_price::kPattern + price_of(pattern));
      if (pattern.bare() == "*") out_.jump(Op::Jump, body);
      else if (is_literal_pattern(pattern)) out_.emit(Op::JumpIfSame, subject, text(&pattern), body);
      else out_.emit(Op::JumpIfMatch, subject, text(&pattern, TextUse::Glob), body);
    }
    out_.place(after);
  }
  const Label done = out_.label();
  if (resumes) out_.emit(Op::RestoreStatus, status);
  else out_.emit(Op::SetStatus);
  out_.jump(Op::Jump, done);
  size_t index = 0;
  for (const CaseArm& arm : node.arms) {
    const auto [body, after] = labels[index++];
    out_.place(body);
    if (arm.body != nullptr) command(*arm.body);
    else out_.emit(Op::SetStatus);
    if (arm.end == CaseEnd::TestNext) out_.emit(Op::SaveStatus, status);
    if (arm.end != CaseEnd::FallThrough && arm.next != nullptr)
      out_.jump(Op::Jump, arm.end == CaseEnd::Break ? done : after);
  }
  out_.place(done);
  out_.end_command(begin);
}

void Lowering::function(const Block& node) {
  set_site(node.line, node.source);
  if (!is_name(node.name) && (state_.posix || contains_any(node.name, "$'\"\\`"))) {
    fail(formatted("`{}': not a valid identifier", node.name), mode::kCommand);
    return check_status();
  }
  String completed(node.late_documents.empty() ? "" : node.source);
  for (const Redirect* document : node.late_documents)
    append_format(completed, "\n{}{}", document->target->source, document->delimiter);
  const Bytecode::Span definition = out_.span(completed.empty() ? node.source : completed);
  // Its own text must be enough to compile it again, at no further price.
  const bool deferred =
      node.is_skimmed || (program_.defers_bodies && pending_chunk_ == 0 && definition.extra == 0 && node.stands_alone);
  program_.functions.push_back(
      {static_cast<uint32_t>(deferred ? 0 : defer(node.body)), node.line, definition, node.body->line});
  out_.emit(Op::Define, {}, out_.name(node.name), static_cast<int32_t>(program_.functions.size() - 1));
}

void Lowering::test_command(const Test& node) {
  begin_command(node);
  const IntReg result = out_.int_reg();
  const Label failed = out_.label();
  const uint32_t begin = out_.here();
  condition(*node.condition, result, false);
  recoveries_.push_back({begin, out_.here(), failed, result});
  out_.set_status(result, failed);
  check_status();
}

void Lowering::condition(const Condition& node, IntReg result, bool negated) {
  const RegScope registers(out_);
  const uint8_t negation = negated ? mode::kNegated : 0;
  switch (node.kind) {
    case ConditionKind::Unary: {
      const Part& first = *node.left->parts.first;
      const bool element = node.left->parts.size > 1 && first.kind == PartKind::Literal && contains(first.text, '[');
      return out_.emit(Op::CondUnary, result, text(node.left), node.letter,
                       negation | (element ? mode::kKeyExpanded : 0));
    }
    case ConditionKind::Binary: {
      const TextUse use = node.test == BinaryTest::Regex ? TextUse::Regex
                          : is_equality(node.test)       ? TextUse::Glob
                                                         : TextUse::Plain;
      const uint8_t quoted = use == TextUse::Glob && is_all_quoted(*node.right) ? mode::kQuotedPattern : 0;
      const bool numeric = is_numeric(node.test);
      const Source left = before(numeric ? text_with_keys(*node.left) : text(node.left), node.right);
      return out_.emit(Op::CondBinary, result, left, numeric ? text_with_keys(*node.right) : text(node.right, use),
                       negation | quoted | static_cast<uint8_t>(node.test));
    }
    case ConditionKind::Not:
    case ConditionKind::Group:
      return descend([&] { condition(*node.operands.first, result, negated != (node.kind == ConditionKind::Not)); });
    case ConditionKind::All:
    case ConditionKind::Any: break;
  }
  const Label done = out_.label();
  for (const Condition& operand : node.operands) {
    descend([&] { condition(operand, result, false); });
    if (operand.next != nullptr)
      out_.emit(node.kind == ConditionKind::All ? Op::JumpIfZero : Op::JumpIfNonZero, result, {}, done);
  }
  out_.place(done);
  if (negated) out_.emit(Op::EqualK, result, result, 0);
}

}  // namespace fuelsh
