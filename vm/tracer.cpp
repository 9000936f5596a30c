#include "vm/tracer.h"

#include <algorithm>

#include "runtime/base/escapes.h"
#include "runtime/expand/operators.h"
#include "vm/dash.h"
#include "vm/ops.h"

namespace fuelsh {
namespace {

// NAME=('a' ['k']='v')
String compound_text(std::span<const Value> items) {
  String text = formatted("{}(", items[0].view());
  for (size_t at = 1; at < items.size(); ++at) {
    charge(price::kItem);
    if (at > 1) text += ' ';
    if (items[at].tag() == Value::kKeyMark) {
      quote_single(Text(items[at + 1]), text += '[');
      text += items[at].integer() != 0 ? "]+=" : "]=";
      at += 2;
    }
    quote_single(Text(items[at]), text);
  }
  return text += ')';
}

}  // namespace

// Expanding PS4 is not traced, and changes no status.
Value Tracer::prompt() {
  Value prompt = vm_.read(slot::kPs4);
  charge_bytes(prompt.str().size(), price::kByteLoop);
  if (std::ranges::none_of(prompt.str(), [](char c) { return c == '$' || c == '`' || c == '\\'; })) return prompt;
  const Override last(vm_.state.last, vm_.state.last);
  const Override substitution(vm_.substitution_status, vm_.substitution_status);
  struct Untraced {
    Shell& shell;
    ~Untraced() { shell.set_option(ShellOption::XTrace, true); }
  } const untraced{vm_};
  vm_.set_option(ShellOption::XTrace, false);
  Value expanded = vm_.is_dash() ? vm_.expand_template(prompt.view()) : expand_prompt(vm_, prompt.view());
  const Flow flow = std::exchange(vm_.flow, vm_.flow == Flow::Exit ? Flow::Exit : Flow::None);
  return flow == Flow::None ? expanded : prompt;
}

void Tracer::line(std::string_view text) {
  Value shown = prompt();
  const std::string_view lead = shown.str();
  const std::string_view first = lead.substr(0, lead.empty() ? 0 : decode_character(lead, vm_.state.utf8).length);
  charge(2 * price::kItem + depth_);
  String whole;
  for (int level = 0; level < depth_; ++level) whole += first;
  whole.append(lead).append(text).append("\n");
  const Descriptors& descriptors = vm_.process.descriptors;
  int64_t fd = 2;
  if (!vm_.read(slot::kBashXtracefd).to_integer(fd) || fd >= Descriptors::kLimit ||
      descriptors[static_cast<int>(fd)] == nullptr)
    fd = 2;
  if (const Ref<Stream> stream{descriptors[static_cast<int>(fd)]}) stream->write(whole);
  else charge_bytes(whole.size(), price::kCopy);
}

void Tracer::add_dash_word(std::string_view text) {
  charge(price::kItem);
  dash_line_.append(" ");
  dash_line_.append(text);
}

void Tracer::end_dash_line() {
  Value words = std::exchange(dash_line_, {});
  const Ref<Stream> stream = dash_trace_stream(vm_);
  const String whole = formatted("{}{}\n", prompt().str(), words.is_empty_text() ? "" : words.str().substr(1));
  if (stream) stream->write(whole);
  else charge_bytes(whole.size(), price::kCopy);
}

void Tracer::words(std::span<const Value> command) {
  if (vm_.is_dash()) {
    for (const Value& each : command) add_dash_word(Text(each));
    return end_dash_line();
  }
  String text;
  for (const Value& each : command) {
    charge(price::kItem);
    if (!text.empty()) text += ' ';
    if (each.tag() == Value::kCompound) {
      line(compound_text(each.as<Array>().items()));
      text += compound_name(each);
    } else {
      quote_for_trace(Text(each), text);
    }
  }
  if (!command.empty()) line(text);
}

void Tracer::assignment(std::string_view target, bool append, const Value& value) {
  String text = formatted("{}{}=", target, append ? "+" : "");
  if (vm_.is_dash()) {
    add_dash_word(text += Text(value));
    if (vm_.frame->pc->has(mode::kEndsCommand)) end_dash_line();
    return;
  }
  if (!value.is_empty_text()) quote_for_trace(Text(value), text);
  line(text);
}

}  // namespace fuelsh
