#include "builtins/git/base/options.h"

namespace fuelsh::git {

Options::Options(View name, Operands words, std::initializer_list<View> declarations, bool stop_at_operand)
    : command(name), declarations_(declarations) {
  bool reading = true;
  while (!words.empty()) {
    charge(price::kItem);
    const View word = words[0];
    words = words.subspan(1);
    if (reading && word == "--") {
      dashes_ = operands.size();
      reading = false;
    } else if (!reading || word.size() < 2 || word[0] != '-') {
      operands.push_back(word);
      reading &= !stop_at_operand;
    } else if (word[1] == '-') {
      read_long(word.substr(2), words);
    } else {
      read_cluster(word.substr(1), words);
    }
  }
}

Options::Declared Options::find(View spelling) const {
  for (View words : declarations_) {
    while (!words.empty()) {
      View word = take_until(words, ' ');
      const char takes = take_suffix(word, "=") ? '=' : take_suffix(word, "?") ? '?' : '\0';
      const View name = word.substr(word.rfind('|') + 1);
      while (!word.empty()) {
        if (take_until(word, '|') == spelling) return {name, takes};
      }
    }
  }
  return {};
}

View Options::take_value(Operands& rest, View spelling) const {
  if (rest.empty()) fail(kUsageStatus, "{} `{}' requires a value", spelling.size() > 1 ? "option" : "switch", spelling);
  const View value = rest[0];
  rest = rest.subspan(1);
  return value.empty() ? "" : value;
}

void Options::read_long(View word, Operands& rest) {
  const size_t equals = word.find('=');
  const View spelling = word.substr(0, equals);
  Declared option = spelling.size() > 1 ? find(spelling) : Declared();
  const bool negated = option.name.empty() && spelling.starts_with("no-") && spelling.size() > 4;
  if (negated) option = find(spelling.substr(3));
  if (option.name.empty()) refuse(concat(command, command.empty() ? "--" : " --", spelling), kUsageStatus);
  View value;
  if (equals != kNowhere) {
    if (option.takes == 0 || negated) fail(kUsageStatus, "option `{}' takes no value", spelling);
    value = word.substr(equals + 1);
  } else if (option.takes == '=' && !negated) {
    value = take_value(rest, spelling);
  }
  given.push_back({option.name, value, negated, operands.size()});
}

void Options::read_cluster(View letters, Operands& rest) {
  while (!letters.empty()) {
    const View letter = letters.substr(0, 1);
    Declared option = letter == "#" ? Declared() : find(letter);
    View value;
    if (option.name.empty() && is_digit(letter[0])) {
      option = find("#");
      value = take_digits(letters);
    } else {
      letters.remove_prefix(1);
      if (option.takes != 0 && !letters.empty()) value = std::exchange(letters, {});
      else if (option.takes == '=') value = take_value(rest, letter);
    }
    if (option.name.empty()) refuse(concat(command, command.empty() ? "-" : " -", letter), kUsageStatus);
    given.push_back({option.name, value, false, operands.size()});
  }
}

const Options::Given* Options::last(View name) const {
  charge(price::kStep * (1 + std::ssize(given)));
  for (size_t at = given.size(); at-- > 0;) {
    if (given[at].name == name) return &given[at];
  }
  return nullptr;
}

bool Options::flag(View name, bool otherwise) const {
  const Given* option = last(name);
  return option != nullptr ? !option->negated : otherwise;
}

View Options::last_of(View names) const {
  const Given* latest = nullptr;
  while (!names.empty() && !given.empty()) {
    const Given* option = last(take_until(names, ' '));
    if (option != nullptr && !option->negated && (latest == nullptr || option > latest)) latest = option;
  }
  return latest != nullptr ? latest->name : View();
}

View Options::value(View name, View otherwise) const {
  const Given* option = last(name);
  return option != nullptr && option->value.data() != nullptr ? option->value : otherwise;
}

Vector<View> Options::values(View name) const {
  Vector<View> found;
  for (const Given& option : given) {
    charge(price::kStep);
    if (option.name == name && option.negated) found.clear();
    else if (option.name == name) found.push_back(option.value);
  }
  return found;
}

int64_t Options::number(View name, int64_t otherwise) const {
  const View text = value(name);
  if (text.data() == nullptr) return otherwise;
  const std::optional<int64_t> parsed = parse_integer(text);
  if (!parsed) fail(kUsageStatus, "option `{}' expects a numerical value", name);
  return std::max<int64_t>(INT32_MIN, std::min<int64_t>(*parsed, INT32_MAX));
}

void Options::usage(View forms) const { leave(kUsageStatus, formatted("usage: git {} {}\n", command, forms)); }

void Options::refuse_value(View name) const {
  refuse(formatted("{} --{}={}", command, name, value(name)), kUsageStatus);
}

}  // namespace fuelsh::git
