#include <algorithm>

#include "builtins/text/ed/editor.h"

namespace fuelsh::ed {

bool Editor::command() {
  charge(price::kFileOperation);
  printing_ = {};
  if (!take_addresses()) return false;
  skip_blanks();
  const char letter = rest_.empty() ? '\n' : std::exchange(rest_, rest_.substr(1))[0];
  if (!dispatch(letter)) return false;
  if (!printing_.wanted) return true;
  if (current_ == 0) return fail("Invalid address");
  print(current_, current_, printing_);
  return true;
}

bool Editor::dispatch(char letter) {
  switch (letter) {
    case 'a':
    case 'i':
    case 'x': return take_suffix() && insert(letter);
    case 'c':
    case 'd': return check_range(current_, current_) && take_suffix() && remove(letter == 'c');
    case 'e':
    case 'E': return edit(letter == 'e');
    case 'f': return without_address() && name_file();
    case 'g':
    case 'v': return global(letter == 'g');
    case 'j': return check_range(current_, current_ + 1) && take_suffix() && join();
    case 'm':
    case 't': return check_range(current_, current_) && transfer(letter == 'm');
    case 'r': return read();
    case 's': return check_range(current_, current_) && take_substitution() && substitute();
    case 'u': return without_address() && take_suffix() && undo();
    case 'w':
    case 'W': return write(letter == 'W');
    case 'z': return scroll();
    case '!': return without_address() && shell();
    case '#': return true;
    case 'q':
    case 'Q': return finished_ = without_address() && take_suffix() && (letter == 'Q' || may_discard());
    case 'G':
    case 'V':
      process_.kernel().note_unsupported("ed", formatted("the command {}", letter));
      return fail("Interactive global commands are not supported");
    case 'h':
    case 'H':
    case 'P':
      if (!without_address() || !take_suffix()) return false;
      if (letter != 'h') (letter == 'P' ? prompts_ : explains_) ^= true;
      if (!error_.empty() && (letter == 'h' || (letter == 'H' && explains_))) out_.line(error_);
      return true;
    case 'k': {
      if (last_ == 0) return fail("Invalid address");
      const char name = rest_.empty() ? '\n' : std::exchange(rest_, rest_.substr(1))[0];
      if (!take_suffix() || (!is_lower(name) && !fail("Invalid mark character"))) return false;
      marks_[name - 'a'] = lines_.at(last_).serial;
      return true;
    }
    case 'l':
    case 'n':
    case 'p':
      if (!check_range(current_, current_) || !take_suffix()) return false;
      printing_.add(letter);
      print(first_, last_, std::exchange(printing_, {}));
      return true;
    case 'y':
      if (!check_range(current_, current_) || !take_suffix()) return false;
      cut_ = lines_.copy(first_, last_);
      return true;
    case '=':
      if (!take_suffix()) return false;
      out_.line(Decimal(address_count_ > 0 ? last_ : lines_.size()));
      return true;
    case '\n':
      first_ = last_;
      if (const Address next = current_ + (script_ ? 0 : 1); !check_range(next, next)) return false;
      print(last_, last_, {});
      return true;
    default: return fail("Unknown command");
  }
}

void Editor::print(Address first, Address last, Printing printing) {
  for (Address address = first; address <= last; ++address) {
    charge(2 * price::kItem);
    if (printing.numbered) out_.line(Decimal(address), '\t');
    if (printing.listed) list(lines_.at(address).text, printing.numbered ? 8 : 0);
    else out_.line(lines_.at(address).text);
  }
  current_ = last;
}

void Editor::list(std::string_view text, size_t column) {
  constexpr size_t kListWidth = 72;
  for (const char c : text) {
    charge(2 * price::kItem);
    if (column >= kListWidth) {
      out_.write("\\\n");
      column = 0;
    }
    const String shown = c >= '\a' && c <= '\r'  ? String{'\\', "abtnvfr"[c - '\a']}
                         : c == '$' || c == '\\' ? String{'\\', c}
                         : c >= ' ' && c <= '~'  ? String{c}
                                                 : formatted("\\{:03o}", static_cast<unsigned char>(c));
    out_.write(shown);
    column += shown.size();
  }
  out_.write("$\n");
}

// All that one `g` command does is one change.
void Editor::begin_change() {
  if (script_) return;
  lines_.begin_change();
  current_before_change_ = current_;
  modified_before_change_ = modified_;
}

void Editor::replace(Address after, Address count, Vector<Line> lines) {
  current_ = after + std::ssize(lines);
  if (count == 0 && lines.empty()) return;
  lines_.splice(after, count, std::move(lines));
  modified_ = true;
}

Vector<Line> Editor::read_text() {
  Vector<Line> text;
  while (next_line() && rest_ != ".") text.push_back(lines_.new_line(Bytes(rest_)));
  rest_ = {};
  return text;
}

bool Editor::insert(char letter) {
  if (letter == 'x' && cut_.empty()) return fail("Nothing to put");
  begin_change();
  Vector<Line> text = letter == 'x' ? cut_ : read_text();
  for (Line& line : text) line = lines_.new_line(line.text);
  const bool before = letter == 'i' && last_ > 0 && !text.empty();
  replace(last_ - (before ? 1 : 0), 0, std::move(text));
  return true;
}

bool Editor::remove(bool takes_text) {
  begin_change();
  cut_ = lines_.copy(first_, last_);
  replace(first_ - 1, last_ - first_ + 1, takes_text ? read_text() : Vector<Line>());
  if (current_ < first_) current_ = std::min(first_, lines_.size());
  return true;
}

bool Editor::join() {
  begin_change();
  if (first_ == last_) return true;
  cut_ = lines_.copy(first_, last_);
  Bytes joined;
  for (const Line& line : cut_) joined.append(line.text);
  replace(first_ - 1, last_ - first_ + 1, {lines_.new_line(std::move(joined))});
  return true;
}

bool Editor::transfer(bool moves) {
  Address after = 0;
  if (!take_destination(after)) return false;
  if (moves && after >= first_ && after < last_) return fail("Invalid destination");
  if (!take_suffix()) return false;
  begin_change();
  Vector<Line> text = lines_.copy(first_, last_);
  if (moves) {
    lines_.splice(first_ - 1, std::ssize(text), {});
    if (after >= last_) after -= std::ssize(text);
  } else {
    for (Line& line : text) line = lines_.new_line(line.text);
  }
  replace(after, 0, std::move(text));
  return true;
}

bool Editor::undo() {
  if (!lines_.undo()) return fail("Nothing to undo");
  std::swap(current_, current_before_change_);
  std::swap(modified_, modified_before_change_);
  return true;
}

bool Editor::scroll() {
  first_ = last_;
  if (const Address next = current_ + (script_ ? 0 : 1); !check_range(next, next)) return false;
  if (!rest_.empty() && is_digit(rest_[0]) && rest_[0] != '0' && !take_number(window_)) return false;
  if (!take_suffix()) return false;
  print(last_, std::min(lines_.size(), last_ + window_ - 1), std::exchange(printing_, {}));
  return true;
}

bool Editor::global(bool wanted) {
  if (script_) return fail("Cannot nest global commands");
  if (!check_range(1, lines_.size())) return false;
  if (rest_.empty() || rest_[0] == ' ') return fail("Invalid pattern delimiter");
  if (!take_pattern(std::exchange(rest_, rest_.substr(1))[0])) return false;
  Vector<String> list{String(rest_)};
  // An odd number of backslashes at its end carries a line on.
  while ((list.back().size() - list.back().find_last_not_of('\\')) % 2 == 0) {
    list.back().pop_back();
    if (!next_line()) return fail("Unexpected end-of-file");
    list.emplace_back(rest_);
  }
  for (Address address = 1; address <= lines_.size(); ++address) {
    charge(price::kItem);
    Line& line = lines_.at(address);
    line.selected = address >= first_ && address <= last_ && regex_->matches(line.text) == wanted;
  }
  begin_change();
  lines_.begin_selection();
  bool sound = true;
  for (Address address = 0; sound && !finished_ && (address = lines_.take_selected()) != 0;) {
    current_ = address;
    for (script_ = list; sound && !finished_ && next_line();) sound = command();
  }
  script_.reset();
  printing_ = {};
  return sound;
}

}  // namespace fuelsh::ed
