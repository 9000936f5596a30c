#include "frontend/printer.h"

#include "runtime/base/escapes.h"
#include "runtime/base/format.h"
#include "runtime/base/override.h"
#include "runtime/base/recursion.h"

namespace fuelsh {
namespace {

using namespace ast;

class Printer {
 public:
  String out;
  bool keeps_newlines = false;
  bool says_function = true;

  void function(std::string_view name, const Command& body) {
    append_format(out, "{} () ", name);
    const Override inside(in_function_, true);
    newline();
    if (body.kind == CommandKind::Group) return command(body);
    out += "{ ";
    indented(body, false);
    newline();
    out += '}';
  }

  void command(const Command& node) {
    descend([&] { bare_command(node); });
    if (!node.redirects.empty()) after_document_ = false;
    for (const Redirect& each : node.redirects) {
      const bool first = node.kind == CommandKind::Simple && node.as<Simple>().words.empty() &&
                         node.as<Simple>().assignments.empty() && &each == node.redirects.first;
      if (!first) out += ' ';
      redirect(each);
    }
  }

  // True if there were any.
  bool flush_here_documents() {
    if (documents_.empty()) return false;
    for (const Redirect* document : std::exchange(documents_, {})) {
      out += '\n';
      text(document->target->source);
      text(document->delimiter);
    }
    out += '\n';
    return after_document_ = true;
  }

 private:
  void newline() {
    flush_here_documents();
    charge_bytes(4 * depth_ + 64, price::kCopy);
    out.append("\n").append(4 * depth_, ' ');
  }
  void semicolon() {
    if (!flush_here_documents() && !out.ends_with('&') && !out.ends_with('\n')) out += ';';
  }
  void indented(const Command& body, bool terminate) {
    ++depth_;
    newline();
    command(body);
    if (terminate) semicolon();
    --depth_;
  }
  void do_group(const Command& body) {
    out += "do";
    indented(body, true);
    newline();
    out += "done";
  }
  void words(const Chain<Word>& list, std::string_view separator) {
    for (const Word& word : list) {
      if (word.assignment != nullptr) assignment(*word.assignment);
      else text(word.source);
      if (word.next != nullptr) out += separator;
    }
  }
  void text(std::string_view source) {
    charge_bytes(source.size(), price::kCopy);
    out += source;
  }

  void assignment(const Assignment& node) {
    if (node.value != nullptr) return text(node.source);
    append_format(out, "{}{}=({})", node.name, node.append ? "+" : "", print_elements(node.elements));
  }

  void redirect(const Redirect& node) {
    constexpr std::string_view kSpellings[] = {"< ", "> ",  ">> ",  ">| ", "<> ", "<&",
                                               ">&", "&> ", "&>> ", "<<",  "<<< "};
    const bool copies = node.kind == RedirectKind::CopyInput || node.kind == RedirectKind::CopyOutput;
    std::string_view number = node.target->source;
    if (number.ends_with('-')) number.remove_suffix(1);
    const bool numbered = copies && (all_digits(number) || node.target->source == "-");
    const int unwritten = node.kind == RedirectKind::ReadWrite ? 1 : Redirect{node.kind}.descriptor();
    if (!node.variable.empty()) append_format(out, "{{{}}}", node.variable);
    else if (numbered || node.descriptor() != unwritten) append_format(out, "{}", node.descriptor());
    out += numbered && node.target->source == "-" ? ">&" : kSpellings[static_cast<size_t>(node.kind)];
    if (node.kind != RedirectKind::HereDocument) return text(node.target->source);
    if (node.strip_tabs) out += '-';
    if (node.literal) quote_verbatim(node.delimiter, out);
    else text(node.delimiter);
    documents_.push_back(&node);
  }

  void condition(const Condition& node) {
    switch (node.kind) {
      case ConditionKind::Unary: return append_format(out, "-{} {}", node.letter, node.left->source);
      case ConditionKind::Binary:
        return append_format(out, "{} {} {}", node.left->source, name_of(node.test), node.right->source);
      case ConditionKind::Not: out += "! "; break;
      case ConditionKind::Group: out += "( "; break;
      default: break;
    }
    for (const Condition& operand : node.operands) {
      descend([&] { condition(operand); });
      if (operand.next != nullptr) out += node.kind == ConditionKind::All ? " && " : " || ";
    }
    if (node.kind == ConditionKind::Group) out += " )";
  }

  void sequence(const Sequence& node) {
    for (const Command& item : node.items) {
      command(item);
      if (item.separator == Separator::Background) out += " &";
      if (item.next == nullptr) break;
      if (node.kind == CommandKind::List && item.separator != Separator::Background) {
        separator(item, &item == node.items.first);
        continue;
      }
      if (node.kind == CommandKind::Pipeline) out += " |";
      if (node.kind == CommandKind::AndOr) out += item.separator == Separator::And ? " && " : " || ";
      if (flush_here_documents()) out += ' ';
      if (node.kind != CommandKind::AndOr) out += ' ';
    }
  }

  // bash drops the first semicolon that is due after a here-document, however much later that is. A document of the
  // list's first command drops the next as well.
  void separator(const Command& item, bool first) {
    const bool breaks = keeps_newlines && item.separator == Separator::Newline;
    const bool flushed = flush_here_documents();
    const bool dropped = std::exchange(after_document_, flushed && first && !item.redirects.empty());
    if (!dropped || (!in_function_ && !flushed && !breaks)) out += breaks ? '\n' : ';';
    if (in_function_) newline();
    else if (!breaks) out += ' ';
    else if (dropped) out += '\n';
  }

  // bash shows elif as an if inside else.
  void branches(const If& node) {
    size_t open = 0;
    for (const Branch& branch : node.branches) {
      if (open > 0) {
        newline();
        out += "else";
      }
      if (branch.condition != nullptr) {
        if (open++ > 0) {
          ++depth_;
          newline();
        }
        out += "if ";
        command(*branch.condition);
        semicolon();
        out += " then";
      }
      indented(*branch.body, true);
    }
    for (; open > 0; --open) {
      newline();
      out += open > 1 ? "fi;" : "fi";
      if (open > 1) --depth_;
    }
  }

  void arms(const Case& node) {
    append_format(out, "case {} in ", node.subject->source);
    ++depth_;
    for (const CaseArm& arm : node.arms) {
      newline();
      words(arm.patterns, " | ");
      out += ')';
      if (arm.body != nullptr) indented(*arm.body, false);
      else out += '\n';
      newline();
      out += arm.end == CaseEnd::Break ? ";;" : arm.end == CaseEnd::FallThrough ? ";&" : ";;&";
    }
    --depth_;
    newline();
    out += "esac";
  }

  void group(const Command& body) {
    out += "{ ";
    if (in_function_) {
      indented(body, false);
      newline();
    } else {
      command(body);
      semicolon();
      out += ' ';
    }
    out += '}';
  }

  void bare_command(const Command& node) {
    const auto clause = [](const Word* word) {
      const size_t start = word->source.find_first_not_of(" \t\n");
      return start == kNowhere ? "1" : word->source.substr(start);
    };
    switch (node.kind) {
      case CommandKind::Simple:
        for (const Assignment& each : node.as<Simple>().assignments) {
          assignment(each);
          if (each.next != nullptr || !node.as<Simple>().words.empty()) out += ' ';
        }
        return words(node.as<Simple>().words, " ");
      case CommandKind::Pipeline:
        if (node.as<Pipeline>().timed) out += node.as<Pipeline>().posix_time ? "time -p " : "time ";
        if (node.as<Pipeline>().negated) out += "! ";
        [[fallthrough]];
      case CommandKind::AndOr:
      case CommandKind::List: return sequence(node.as<Sequence>());
      case CommandKind::Subshell:
        out += "( ";
        command(*node.as<Block>().body);
        flush_here_documents();
        out += " )";
        return;
      case CommandKind::Group: return group(*node.as<Block>().body);
      case CommandKind::If: return branches(node.as<If>());
      case CommandKind::Loop:
        out += node.as<Loop>().until ? "until " : "while ";
        command(*node.as<Loop>().condition);
        semicolon();
        out += ' ';
        return do_group(*node.as<Loop>().body);
      case CommandKind::For:
        append_format(out, "{} {} in ", node.as<For>().select ? "select" : "for", node.as<For>().name);
        words(node.as<For>().words, " ");
        out += node.as<For>().has_words ? ";" : "\"$@\";";
        newline();
        return do_group(*node.as<For>().body);
      case CommandKind::ArithmeticFor: {
        const auto& loop = node.as<ArithmeticFor>();
        append_format(out, "for (({}; {}; {}))", clause(loop.start), clause(loop.test), clause(loop.step));
        newline();
        return do_group(*loop.body);
      }
      case CommandKind::Case: return arms(node.as<Case>());
      case CommandKind::Function:
        if (says_function) out += "function ";
        return function(node.as<Block>().name, *node.as<Block>().body);
      case CommandKind::Arithmetic: return append_format(out, "(({}))", node.as<Arithmetic>().expression->source);
      case CommandKind::Test:
        out += "[[ ";
        condition(*node.as<Test>().condition);
        out += " ]]";
        return;
      case CommandKind::Coproc:
        append_format(out, "coproc {} ", node.as<Block>().name);
        return command(*node.as<Block>().body);
    }
  }

  Vector<const Redirect*> documents_;
  size_t depth_ = 0;
  bool in_function_ = false;
  bool after_document_ = false;
};

}  // namespace

String print_function(std::string_view name, const Command& body) {
  Printer printer;
  printer.function(name, body);
  printer.flush_here_documents();
  return std::move(printer.out);
}

String print_substitution(const Command& body) {
  Printer printer;
  printer.keeps_newlines = true;
  printer.command(body);
  printer.flush_here_documents();
  if (printer.out.starts_with('(')) printer.out.insert(0, " ");  // or it would be $((
  return std::move(printer.out);
}

String print_elements(const Chain<Element>& elements) {
  String out;
  for (const Element& element : elements) {
    if (element.key != nullptr) append_format(out, "[{}]{}=", element.key->source, element.append ? "+" : "");
    out += element.value->source;
    if (element.next != nullptr) out += ' ';
  }
  charge_bytes(out.size(), price::kCopy);
  return out;
}

String print_command(const Command& command, bool posix) {
  Printer printer;
  printer.says_function = !posix;
  printer.command(command);
  printer.flush_here_documents();
  return std::move(printer.out);
}

}  // namespace fuelsh
