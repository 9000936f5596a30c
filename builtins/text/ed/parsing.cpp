// Reading the parts of a command: addresses, patterns, suffixes and file names.
#include <algorithm>

#include "builtins/text/ed/editor.h"

namespace fuelsh::ed {
namespace {

constexpr std::string_view kInvalidAddress = "Invalid address";

// The size of the [...] that `text` starts with, or 0 if it has no end.
size_t bracket_size(std::string_view text) {
  size_t at = text.starts_with("[^") ? 2 : 1;
  for (at += text.substr(at).starts_with(']') ? 1 : 0; at < text.size(); ++at) {
    if (text[at] == ']') return at + 1;
    if (text[at] != '[' || at + 1 == text.size() || !contains(".:=", text[at + 1])) continue;
    at = text.find(String{text[at + 1], ']'}, at + 2);
    if (at++ == kNowhere) break;
  }
  return 0;
}

}  // namespace

bool Editor::Printing::add(char letter) {
  if (!contains("pnl", letter)) return false;
  const bool repeated =
      letter == 'p' ? wanted && !numbered && !listed : std::exchange(letter == 'n' ? numbered : listed, true);
  wanted = true;
  return !repeated;
}

bool Editor::next_line() {
  std::string_view text;
  if (script_ ? script_->empty() : !process_.in().line(text) || !process_.in().terminated()) return false;
  if (script_) text = std::exchange(*script_, script_->subspan(1))[0];
  else ++line_number_;
  charge(price::kAllocation + current_meter->fuel_for(text.size(), price::kHeavy));
  rest_ = line_ = text;
  return true;
}

void Editor::skip_blanks() {
  while (!rest_.empty() && is_space(rest_[0])) rest_.remove_prefix(1);
}

bool Editor::take_number(int64_t& number) {
  const std::string_view digits = rest_.substr(0, rest_.find_first_not_of("0123456789"));
  rest_.remove_prefix(digits.size());
  number = parse_integer(digits).value_or(INT64_MAX);
  return number <= INT32_MAX || fail("Numerical result out of range");
}

// Stops at the delimiter, or at the end of the line.
bool Editor::take_delimited(char delimiter, String& pattern) {
  while (!rest_.empty() && rest_[0] != delimiter) {
    const size_t size = rest_[0] == '[' ? bracket_size(rest_) : rest_[0] == '\\' ? 2 : 1;
    if (size == 0) return fail("Unbalanced brackets ([])");
    if (size > rest_.size()) return fail("Trailing backslash (\\)");
    pattern += rest_.substr(0, size);
    rest_.remove_prefix(size);
  }
  return true;
}

bool Editor::use_pattern(std::string_view pattern, bool ignore_case) {
  if (pattern.empty() && ignore_case) return fail("Suffix 'I' not allowed on empty regexp");
  if (pattern.empty()) return regex_ || fail("No previous pattern");
  CompiledRegex compiled = compile_regex(process_.kernel(), pattern,
                                         {.syntax = settings_.extended ? RegexSyntax::Extended : RegexSyntax::Basic,
                                          .ignore_case = ignore_case,
                                          .utf8 = process_.utf8()});
  if (!compiled.regex) return fail(compiled.error);
  regex_ = std::move(compiled.regex);
  return true;
}

bool Editor::take_pattern(char delimiter) {
  String pattern;
  return take_delimited(delimiter, pattern) && use_pattern(pattern, take(delimiter) && take('I'));
}

bool Editor::search(bool forward, Address& address) {
  const Address size = lines_.size();
  address = current_;
  for (Address tried = 0; tried < size; ++tried) {
    charge(price::kItem);
    address = forward ? address % size + 1 : address > 1 ? address - 1 : size;
    if (regex_->matches(lines_.at(address).text)) return true;
  }
  return fail("No match");
}

// A place and any offsets from it. Leaves `address` empty if there is none.
bool Editor::take_address(std::optional<Address>& address) {
  for (skip_blanks(); !rest_.empty() && (is_digit(rest_[0]) || contains("+-.$/?'", rest_[0])); skip_blanks()) {
    const char c = rest_[0];
    int64_t number = 1;
    if (!is_digit(c)) rest_.remove_prefix(1);
    if (is_digit(c) || c == '+' || c == '-') {
      if (!rest_.empty() && is_digit(rest_[0]) && !take_number(number)) return false;
      address = address.value_or(is_digit(c) ? 0 : current_) + (c == '-' ? -number : number);
    } else if (address) {
      return fail(kInvalidAddress);
    } else if (c == '.' || c == '$') {
      address = c == '.' ? current_ : lines_.size();
    } else if (c == '\'') {
      if (rest_.empty() || !is_lower(rest_[0])) return fail("Invalid mark character");
      address = lines_.find(marks_[std::exchange(rest_, rest_.substr(1))[0] - 'a']);
      if (address == 0) return fail(kInvalidAddress);
    } else if (!take_pattern(c) || !search(c == '/', address.emplace())) {
      return false;
    }
  }
  return !address || (*address >= 0 && *address <= lines_.size()) || fail(kInvalidAddress);
}

// Of many addresses, the last two count.
bool Editor::take_addresses() {
  address_count_ = 0;
  first_ = last_ = current_;
  for (;;) {
    std::optional<Address> address;
    if (!take_address(address)) return false;
    if (address) {
      last_ = *address;
      if (address_count_ == 0) first_ = last_;
      address_count_ = std::min(address_count_ + 1, 2);
    }
    if (rest_.empty() || !contains(",;%", rest_[0])) return true;
    const bool from_here = std::exchange(rest_, rest_.substr(1))[0] == ';';
    const bool open_end = address_count_ == 0;
    first_ = !open_end ? last_ : from_here ? current_ : 1;
    if (open_end) last_ = lines_.size();
    else if (from_here) current_ = last_;
    address_count_ = open_end ? 2 : address_count_;
  }
}

bool Editor::take_destination(Address& address) {
  const Address first = first_;
  const Address last = last_;
  if (!take_addresses()) return false;
  address = std::exchange(last_, last);
  first_ = first;
  return true;
}

bool Editor::take_suffix() {
  while (!rest_.empty() && printing_.add(rest_[0])) rest_.remove_prefix(1);
  return rest_.empty() || fail("Invalid command suffix");
}

// A name, or ! and a command; empty if there is neither.
bool Editor::take_path(String& path) {
  if (!rest_.empty() && !is_space(rest_[0])) return fail("Unexpected command suffix");
  skip_blanks();
  if (take('!')) return expand_command(path = "!");
  path = std::exchange(rest_, {});
  return !settings_.restricted || (!contains(path, '/') && path != "..") || fail("Directory access restricted");
}

// The arguments are the range that applies if none was given.
bool Editor::check_range(Address first, Address last) {
  if (address_count_ == 0) {
    first_ = first;
    last_ = last;
  }
  return (first_ >= 1 && first_ <= last_ && last_ <= lines_.size()) || fail(kInvalidAddress);
}

}  // namespace fuelsh::ed
