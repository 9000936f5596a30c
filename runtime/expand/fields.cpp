#include "runtime/expand/fields.h"

#include <array>

#include "runtime/base/escapes.h"
#include "runtime/base/fresh_memory.h"
#include "runtime/expand/glob.h"
#include "runtime/expand/joiner.h"

namespace fuelsh {
namespace {

constexpr auto kMayStartGlob = [] {
  std::array<bool, 256> table{};
  table['*'] = table['?'] = table['['] = table['('] = true;
  return table;
}();

bool has_glob_character(std::string_view text) {
  bool found = false;
  for (const char c : text) found |= kMayStartGlob[static_cast<unsigned char>(c)];
  return found;
}

}  // namespace

void FieldList::grow() {
  const size_t count = size();
  const auto capacity = static_cast<size_t>(limit_ - begin_);
  auto* larger = static_cast<Value*>(allocate_priced(capacity * 2 * sizeof(Value)));
  // A Value does not point into itself.
  std::memcpy(static_cast<void*>(larger), static_cast<const void*>(begin_), count * sizeof(Value));
  if (capacity > kInline) deallocate(begin_, capacity * sizeof(Value));
  begin_ = larger;
  end_ = larger + count;
  limit_ = larger + capacity * 2;
}

Value join_list(Shell& shell, const Value& list) {
  const Separators separators(shell);
  const Value glue(list.tag() == Value::kStarList || shell.is_dash() ? separators.first() : " ");
  Joiner joiner;
  bool first = true;
  list.as<Array>().for_each_value([&](const Value& item) {
    charge(price::kItem);
    if (!std::exchange(first, false)) joiner.add(glue);
    joiner.add(item);
  });
  return joiner.finish();
}

void WordBuilder::reset() {
  constexpr size_t kWorthKeeping = 4096;
  if (text_.capacity() > kWorthKeeping) String().swap(text_);
  text_.clear();
  quoted_.clear();
  started_ = after_whitespace_ = may_glob_ = false;
}

void WordBuilder::add_literal(std::string_view text) {
  if (text.empty()) return;
  owe_bytes(text.size(), price::kByteLoop);
  text_ += text;
  may_glob_ = may_glob_ || has_glob_character(text);
  started_ = true;
  after_whitespace_ = false;
}

void WordBuilder::add_quoted_text(std::string_view text) {
  charge(price::kStep + current_meter->fuel_for(text.size(), price::kCopy));
  quoted_.emplace_back(text_.size(), text.size());
  text_ += text;
  started_ = true;
  after_whitespace_ = false;
}

void WordBuilder::add_quoted(const Value& value, bool makes_field, FieldList& out) {
  if (value.tag() == Value::kStarList) return add_quoted(join_list(shell_, value), makes_field, out);
  if (value.tag() != Value::kArray) {
    if (const Text text(value); makes_field || !text.empty()) add_quoted_text(text);
    return;
  }
  bool first = true;
  value.as<Array>().for_each_value([&](const Value& item) {
    if (!std::exchange(first, false)) end_field(out);
    add_quoted_text(Text(item));
  });
}

void WordBuilder::split(std::string_view text, const Separators& separators, FieldList& out) {
  charge_bytes(text.size(), price::kByteLoop);
  size_t start = 0;
  for (size_t at = 0; at < text.size();) {
    const size_t length = separators.length_at(text, at);
    if (length == 0) {
      ++at;
      continue;
    }
    add_literal(text.substr(start, at - start));
    const bool whitespace = separators.is_whitespace(text[at]);
    if (started_ || (!whitespace && !after_whitespace_)) {
      end_field(out);
      after_whitespace_ = whitespace;
    } else if (!whitespace) {
      after_whitespace_ = false;
    }
    start = at += length;
  }
  add_literal(text.substr(start));
}

void WordBuilder::add_unquoted(const Value& value, FieldList& out) {
  const Separators separators(shell_);
  if (!value.is_list()) return split(Text(value), separators, out);
  bool first = true;
  value.as<Array>().for_each_value([&](const Value& item) {
    charge(price::kItem);
    if (!std::exchange(first, false)) {
      if (!separators.empty() && !shell_.is_dash()) split(separators.first(), separators, out);
      else if (started_) end_field(out);
    }
    split(Text(item), separators, out);
  });
}

void WordBuilder::add_operand_list(const Value& value, FieldList& out) {
  const Separators separators(shell_);
  if (value.tag() != Value::kArray || separators.empty() || separators.first() == " " || shell_.is_dash())
    return add_unquoted(value, out);
  bool first = true;
  value.as<Array>().for_each_value([&](const Value& item) {
    if (!std::exchange(first, false)) split(" ", separators, out);
    add_quoted_text(Text(item));
  });
}

void WordBuilder::split_whole_word(const Value& value, FieldList& out) {
  const Text text(value);
  if (value.is_list() || (!shell_.option(ShellOption::NoGlob) && has_glob_character(text))) {
    add_unquoted(value, out);
    return finish(out);
  }
  const Separators separators(shell_);
  charge_bytes(text.size(), price::kByteLoop);
  const auto skip_whitespace = [&](size_t at) {
    while (at < text.size() && separators.is_whitespace(text[at])) ++at;
    return at;
  };
  for (size_t start = skip_whitespace(0); start < text.size();) {
    const size_t end = separators.find(text, start);
    charge(2 * price::kStep);
    out.push(end - start == text.size() ? value : Value(text.substr(start, end - start)));
    start = skip_whitespace(end);
    if (start < text.size()) start = skip_whitespace(start + separators.length_at(text, start));
  }
}

String WordBuilder::as_pattern() const {
  String pattern;
  size_t at = 0;
  for (const auto& [start, size] : quoted_) {
    pattern.append(text_, at, start - at);
    append_literal(std::string_view(text_).substr(start, size), TextUse::Glob, pattern);
    at = start + size;
  }
  return pattern.append(text_, at);
}

void WordBuilder::end_field(FieldList& out) {
  charge(price::kItem);
  bool keep = true;
  if (may_glob_ && !shell_.option(ShellOption::NoGlob) && shell_.flow == Flow::None) {
    if (const String pattern = as_pattern(); is_pattern(pattern, shell_.option(ShellOption::ExtGlob))) {
      const Vector<String> paths = glob(shell_, pattern);
      for (const String& path : paths) out.push(Value(path));
      keep = paths.empty() && !shell_.option(ShellOption::NullGlob);
      if (paths.empty() && shell_.option(ShellOption::FailGlob)) {
        shell_.error("no match: {}", text_);
        shell_.abandon();
      }
    }
  }
  if (keep) out.push(Value(text_));
  reset();
}

void WordBuilder::finish(FieldList& out) {
  if (started_) end_field(out);
  else reset();
}

}  // namespace fuelsh
