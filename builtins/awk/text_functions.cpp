// Concatenation, and the built-in functions on strings.
#include <algorithm>

#include "builtins/awk/interpreter.h"
#include "runtime/base/characters.h"
#include "runtime/base/unicode.h"
#include "runtime/regex/byte_class.h"

namespace fuelsh::awk {
namespace {

// In sub and gsub a backslash is special only before & or as one of a run that ends in &, or of four.
// POSIX halves every pair.
void expand_ampersands(std::string_view replacement, std::string_view matched, bool posix, TextBuilder& out) {
  for (; !replacement.empty(); replacement.remove_prefix(1)) {
    if (replacement[0] == '&') {
      out.append(matched);
    } else if (replacement[0] != '\\') {
      out.put(replacement[0]);
    } else if (posix) {
      if (replacement.starts_with(R"(\\)") || replacement.starts_with(R"(\&)")) replacement.remove_prefix(1);
      out.put(replacement[0]);
    } else if (replacement.starts_with(R"(\\\&)") || replacement.starts_with(R"(\\\\)")) {
      out.append(replacement.substr(2, 2));
      replacement.remove_prefix(3);
    } else {
      if (replacement.starts_with(R"(\\&)") || replacement.starts_with(R"(\&)")) replacement.remove_prefix(1);
      out.put(replacement[0]);
    }
  }
}

void expand_groups(std::string_view replacement, std::string_view text, std::span<const RegexSpan> groups,
                   TextBuilder& out) {
  for (size_t at = 0; at < replacement.size(); ++at) {
    const bool escaped = replacement[at] == '\\' && at + 1 < replacement.size();
    const char c = replacement[escaped ? ++at : at];
    const size_t group = escaped ? static_cast<size_t>(c - '0') : 0;
    if (escaped ? !is_digit(c) : c != '&') out.put(c);
    else if (group < groups.size()) out.append(groups[group].of(text));
  }
}

struct Substitution {
  static constexpr size_t kEvery = 0;

  const Regex& regex;
  std::string_view text;
  std::string_view replacement;
  size_t which;  // from 1
  bool with_groups;
  bool utf8;
  bool posix = false;

  // Gives the number of replacements. With none, `out` is not complete.
  size_t run(TextBuilder& out) const {
    out.clear();
    const bool plain = std::ranges::none_of(replacement, [](char c) { return c == '&' || c == '\\'; });
    charge_bytes(replacement.size(), price::kByteLoop);
    if (const re::BytePattern* bytes = plain && which == kEvery ? regex.as_bytes() : nullptr) {
      if (bytes->can_replace(text, replacement)) return bytes->replace_all(text, replacement, out);
    }
    RegexSpan storage[10];
    const std::span groups(storage, with_groups ? std::min(regex.group_count() + 1, std::size(storage)) : 1);
    const RegexSpan& match = groups[0];
    size_t seen = 0;
    size_t copied = 0;
    size_t last_end = kNowhere;
    for (size_t from = 0; from <= text.size() && regex.search(text, from, groups);) {
      from = match.end;
      if (match.begin == match.end) from += from < text.size() ? decode_character(text.substr(from), utf8).length : 1;
      if (match.end == std::exchange(last_end, match.end) || ++seen < which) continue;
      charge(price::kItem + current_meter->fuel_for(replacement.size(), price::kHeavy));
      out.append(text.substr(copied, match.begin - copied));
      copied = match.end;
      if (plain) out.append(replacement);
      else if (with_groups) expand_groups(replacement, text, groups, out);
      else expand_ampersands(replacement, match.of(text), posix, out);
      if (which != kEvery) break;
    }
    if (seen == 0 || seen < which) return 0;
    out.append(text.substr(copied));
    charge_bytes(out.view().size(), price::kCopy);
    return which == kEvery ? seen : 1;
  }
};

}  // namespace

void Interpreter::concatenate(Cell& target, CellList parts) {
  charge(2 * static_cast<int64_t>(parts.size()));
  // A borrowed field is only viewed here, since extending it makes the copy.
  Cell first = parts[0].is_borrowed() ? Cell::borrow(parts[0].view())
               : parts[0].is_text()   ? parts[0]
                                      : to_text(parts[0], convfmt_);
  size_t next = 1;
  for (; next < parts.size() && first.append_in_place(text(parts[next]).cell()); ++next) {
  }
  if (next < parts.size()) {
    scratch_.clear();
    for (; next < parts.size(); ++next) {
      const TextOf part = text(parts[next]);
      const size_t size = part.view().size();
      if (size > Cell::kLongText && part.cell().is_shared_text() &&
          size > first.view().size() + scratch_.view().size()) {
        first = part.cell().preceded_by(first.extended(scratch_.view()).view());
        scratch_.clear();
      } else {
        scratch_.append(part.cell());
      }
    }
    if (!scratch_.view().empty() || !first.is_part()) first = first.extended(scratch_.view());
  }
  target = std::move(first);
}

// s = sprintf("%s...", s, ...) adds to s, as joining does.
Cell Interpreter::format_text(CellList arguments) {
  const TextOf layout = text(arguments[0]);
  const bool appends = arguments.size() > 1 && arguments[1].is_text() && arguments[1].view().size() > Cell::kLongText &&
                       layout.view().starts_with("%s") && !contains(layout.view(), '$');
  if (!appends) return Cell(format(arguments));
  scratch_.clear();
  append_formatted(scratch_, layout.view().substr(2), arguments.rest().rest(), convfmt_, utf8_, program_.dialect);
  return arguments[1].extended(scratch_.view());
}

Value Interpreter::indexable(const Cell& text) {
  if (!text.is_part()) return (text.is_borrowed() ? record_.owned(text) : text).shared();
  if (!last_part_.identical(text)) {
    last_part_copy_ = Cell(text.view());
    last_part_ = text;
  }
  return last_part_copy_.shared();
}

size_t Interpreter::characters_before(const Cell& text, size_t offset) {
  if (is_narrow(text)) return offset;
  charge_bytes(offset, price::kByteLoop);
  return count_characters(text.view().substr(0, offset));
}

size_t Interpreter::full_length(const Cell& cell) {
  if (cell.is_array()) return cell.array().size();
  const TextOf subject = text(cell);
  if (subject.view().size() <= Cell::kShortCapacity) return characters_before(subject.cell(), subject.view().size());
  return Characters(indexable(subject.cell()), utf8_, bookmarks_).count();
}

Cell Interpreter::substring(CellList arguments) {
  const TextOf subject = text(arguments[0]);
  const auto skipped = static_cast<size_t>(std::max<int64_t>(to_integer(arguments[1].number()), 1) - 1);
  std::string_view rest = subject;
  const size_t count =
      arguments.size() > 2 ? static_cast<size_t>(std::max<int64_t>(to_integer(arguments[2].number()), 0)) : rest.size();
  if (is_narrow(subject.cell())) return subject.cell().slice(rest.substr(std::min(skipped, rest.size()), count));
  if (subject.view().size() <= Cell::kShortCapacity) {
    charge(2 * price::kItem);
    rest.remove_prefix(skip_characters(rest, skipped));
    return Cell(rest.substr(0, skip_characters(rest, count)));
  }
  const Value whole = indexable(subject.cell());
  const Characters characters(whole, utf8_, bookmarks_);
  return Cell(characters.part(std::min(skipped, characters.count()), count));
}

Cell Interpreter::change_case(const Cell& cell, bool upper) const {
  if (cell.is_short() && cell.is_ascii()) return cell.with_case_flipped(upper ? 'a' : 'A');
  return convert_case(text(cell), upper, utf8_);
}

size_t Interpreter::index(CellList arguments) {
  const auto find = [this](const Cell& subject, std::string_view wanted) {
    const size_t at = find_text(subject.view(), wanted);
    charge_bytes(std::min(at, subject.view().size()) + wanted.size(), price::kByteLoop);
    return at == kNowhere ? 0 : characters_before(subject, at) + 1;
  };
  if (ignore_case_) return find(change_case(arguments[0], false), change_case(arguments[1], false).view());
  return find(text(arguments[0]).cell(), text(arguments[1]));
}

size_t Interpreter::split(CellList arguments, RegexSite& site, bool by_contents) {
  const TextOf subject = text(arguments[0]);
  const TextOf pattern = text(arguments[2]);
  Separator separator = separator_for(pattern);
  if (by_contents || (pattern.cell().is_regex() && !pattern.view().empty())) {
    separator = {.mode = by_contents ? Separator::Mode::Contents : Separator::Mode::Regex, .utf8 = utf8_};
  }
  if (!ignore_case_) separator.simplify(pattern);
  if (separator.mode >= Separator::Mode::Regex) separator.regex = Ref(&regex(site));
  if (arguments.size() > 3) {
    const Array& fields = as_array(arguments[1]);
    const Array& gaps = as_array(arguments[3]);
    if (fields.holds(gaps) || gaps.holds(fields)) fatal("the arrays for the fields and the separators must be apart");
  }
  splitter_.start(subject, subject.view().size());
  const size_t count = splitter_.count_all(separator);
  const std::span<Cell> pieces = as_array(arguments[1]).assign_list(count);
  for (size_t i = 0; i < count; ++i) pieces[i] = Cell(splitter_.field(i), Cell::kInput);
  if (arguments.size() < 4) return count;
  Array& gaps = as_array(arguments[3]);
  gaps.clear();
  for (size_t i = 0; i <= count && !subject.view().empty(); ++i) {
    const std::string_view gap = splitter_.gap(i);
    if (by_contents || !gap.empty() || (i > 0 && i < count))
      gaps[Key(static_cast<int64_t>(i))] = Cell(gap, Cell::kInput);
  }
  return count;
}

size_t Interpreter::match(CellList arguments, const Regex& regex) {
  const TextOf subject = text(arguments[0]);
  RegexSpan whole;
  Vector<RegexSpan> all(arguments.size() > 2 ? regex.group_count() + 1 : 0);
  const std::span<RegexSpan> groups = all.empty() ? std::span(&whole, 1) : all;
  const bool found = regex.search(subject, 0, groups);
  const auto start = [&](RegexSpan span) { return characters_before(subject.cell(), span.begin) + 1; };
  const auto size = [&](RegexSpan span) { return characters_before(subject.cell(), span.end) + 1 - start(span); };
  if (!all.empty()) as_array(arguments[2]).clear();
  for (size_t i = 0; found && i < all.size(); ++i) {
    if (!all[i].matched()) continue;
    charge(6 * price::kItem);
    Array& captures = arguments[2].array();
    captures[Key(static_cast<int64_t>(i))] = Cell(all[i].of(subject), Cell::kInput);
    const String prefix = String(Decimal(static_cast<int64_t>(i)).view()).append(text(special(Special::Subsep)).view());
    captures.at(prefix + "start") = Cell::count(start(all[i]));
    captures.at(prefix + "length") = Cell::count(size(all[i]));
  }
  const size_t position = found ? start(groups[0]) : 0;
  special(Special::Rlength) = found ? Cell::count(size(groups[0])) : Cell(-1.0);
  special(Special::Rstart) = Cell::count(position);
  return position;
}

size_t Interpreter::substitute(CellList arguments, const Regex& regex, bool every) {
  const Cell& subject = arguments[2];
  if (!every && subject.is_shared_text() && !subject.is_regex() && subject.view().size() > Cell::kLongText &&
      text(arguments[1]).view().empty()) {
    RegexSpan match;
    if (!regex.search(subject.view(), 0, {&match, 1})) return 0;
    const Cell rest = subject.slice(subject.view().substr(match.end));
    arguments[3] = match.begin == 0 ? rest : subject.slice(subject.view().substr(0, match.begin)).extended(rest.view());
    return 1;
  }
  const size_t which = every ? Substitution::kEvery : 1;
  const size_t count =
      Substitution{
          regex, text(arguments[2]), text(arguments[1]), which, false, utf8_, program_.dialect == Dialect::Posix}
          .run(scratch_);
  if (count > 0) arguments[3] = arguments[2].is_regex() ? Cell::regex(scratch_.view()) : Cell(scratch_.view());
  return count;
}

Cell Interpreter::general_substitute(CellList arguments, const Regex& regex) {
  const Cell& how = arguments[2];
  const bool every = how.is_text() && (how.view().starts_with('g') || how.view().starts_with('G'));
  const size_t which =
      every ? Substitution::kEvery : static_cast<size_t>(std::max<int64_t>(to_integer(how.number()), 1));
  const TextOf subject = text(arguments[3]);
  const bool changed = Substitution{regex, subject, text(arguments[1]), which, true, utf8_}.run(scratch_) > 0;
  return Cell(changed ? scratch_.view() : subject.view());
}

}  // namespace fuelsh::awk
