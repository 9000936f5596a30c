#include "builtins/net/curl/url_pattern.h"

#include "runtime/base/format.h"
#include "runtime/net/address.h"
#include "runtime/net/url.h"

namespace fuelsh::net {
namespace {

constexpr std::string_view kMarks = "{}[]";

bool is_escape(std::string_view text, size_t at) {
  return text[at] == '\\' && at + 1 < text.size() && (contains(kMarks, text[at + 1]) || text[at + 1] == ',');
}

String unescaped(std::string_view text) {
  charge_bytes(text.size(), price::kByteLoop);
  String out;
  for (size_t at = 0; at < text.size(); ++at) out += text[is_escape(text, at) ? ++at : at];
  return out;
}

size_t find_unescaped(std::string_view text, std::string_view marks, size_t at) {
  for (; at < text.size(); at += is_escape(text, at) ? 2 : 1) {
    charge(price::kStep);
    if (contains(marks, text[at])) return at;
  }
  return kNowhere;
}

}  // namespace

std::string_view UrlPattern::read(std::string_view text, bool literal) {
  literal_ = literal;
  for (size_t open = 0; !literal && (open = find_unescaped(text, kMarks, open)) != kNowhere;) {
    const bool set = text[open] == '{';
    if (!set && text[open] != '[') return "unmatched close brace/bracket";
    const size_t close = find_unescaped(text, kMarks, open + 1);
    if (close == kNowhere || text[close] != (set ? '}' : ']')) return set ? "unmatched or nested brace" : "bad range";
    std::string_view inside = text.substr(open + 1, close - open - 1);
    if (!set && (inside.empty() || (contains(inside, ':') && Address::parse(inside)))) {
      open = close + 1;
      continue;
    }
    Piece& piece = pieces_.emplace_back(Piece{text.substr(0, open)});
    if (set && inside.empty()) return "empty string within braces";
    for (size_t comma = 0; set && comma != kNowhere; inside.remove_prefix(comma + 1)) {
      comma = find_unescaped(inside, ",", 0);
      piece.last = static_cast<int64_t>(piece.words.size());
      piece.words.push_back(unescaped(inside.substr(0, comma)));
    }
    if (!set && !read_range(inside, piece)) return "bad range";
    text.remove_prefix(close + 1);
    open = 0;
  }
  tail_ = text;
  return {};
}

bool UrlPattern::read_range(std::string_view text, Piece& piece) {
  const std::string_view from = take_until(text, '-');
  const std::string_view to = take_until(text, ':');
  piece.letters = from.size() == 1 && to.size() == 1 && is_alpha(from[0]) && is_alpha(to[0]) &&
                  is_upper(from[0]) == is_upper(to[0]);
  const auto number = [](std::string_view digits) {
    return all_digits(digits) ? parse_integer(digits).value_or(-1) : -1;
  };
  piece.at = piece.first = piece.letters ? from[0] : number(from);
  piece.last = piece.letters ? to[0] : number(to);
  piece.step = text.empty() ? 1 : number(text);
  piece.width = from.starts_with('0') ? from.size() : 0;
  return piece.first >= 0 && piece.last >= piece.first && piece.step > 0;
}

String UrlPattern::Piece::choice() const {
  String text = !words.empty() ? words[static_cast<size_t>(at)]
                : letters      ? String(1, static_cast<char>(at))
                               : formatted("{}", at);
  if (text.size() < width) text.insert(0, width - text.size(), '0');
  charge(price::kItem + current_meter->fuel_for(text.size(), price::kCopy));
  return text;
}

String UrlPattern::current() const {
  if (literal_) return String(tail_);
  String url;
  for (const Piece& piece : pieces_) url.append(unescaped(piece.before)).append(piece.choice());
  return url.append(unescaped(tail_));
}

String UrlPattern::fill(std::string_view name) const {
  charge_bytes(name.size(), price::kByteLoop);
  String out;
  for (size_t at = 0; at < name.size(); ++at) {
    const std::string_view rest = name[at] == '#' ? name.substr(at + 1) : "";
    const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789"));
    const auto number = static_cast<size_t>(digits.empty() ? 0 : parse_integer(digits).value_or(0));
    if (number == 0 || number > pieces_.size()) out += name[at];
    else out += pieces_[number - 1].choice(), at += digits.size();
  }
  return out;
}

bool UrlPattern::advance() {
  for (auto piece = pieces_.rbegin(); piece != pieces_.rend(); ++piece) {
    if (piece->last - piece->at >= piece->step) {
      piece->at += piece->step;
      return true;
    }
    piece->at = piece->first;
  }
  return false;
}

}  // namespace fuelsh::net
