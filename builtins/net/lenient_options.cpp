#include "builtins/net/lenient_options.h"

#include "builtins/system/duration.h"

namespace fuelsh::net {

std::optional<Status> LenientParser::parse_group(Vector<std::string_view>& operands, Apply apply) {
  status_ = utility_.traits.usage_status;
  stopped_ = false;
  for (bool options_over = false; !rest_.empty() && !stopped_;) {
    charge(price::kItem + static_cast<int64_t>(utility_.options.size));
    const std::string_view word = rest_[0];
    rest_ = rest_.subspan(1);
    if (options_over || word.size() < 2 || word[0] != '-') operands.push_back(word);
    else if (word == "--") options_over = true;
    else if (!(word[1] == '-' ? parse_name(word.substr(2), apply) : parse_letters(word.substr(1), apply)))
      return status_;
  }
  return std::nullopt;
}

bool LenientParser::parse_letters(std::string_view letters, Apply apply) {
  while (!letters.empty()) {
    charge(static_cast<int64_t>(utility_.options.size));
    const char letter = letters[0];
    letters.remove_prefix(1);
    const OptionInfo* row = nullptr;
    for (size_t index = 0; index < utility_.options.size && row == nullptr; ++index) {
      if (utility_.options.row(index).letter == letter) row = &utility_.options.row(index);
    }
    if (row == nullptr && (letter == 'h' || letter == 'V'))
      return parse_name(letter == 'h' ? "help" : "version", apply);
    // In a table '#' stands for a number, so curl's -# goes by its name.
    if (letter == '#') row = find_name("progress-bar", false);
    const bool takes_value = row != nullptr ? !row->value.empty() : contains(dialect_.letters_with_value, letter);
    const OptionValue value = takes_value && !letters.empty() ? OptionValue(std::exchange(letters, {})) : std::nullopt;
    if (!use(row, formatted("-{}", letter), takes_value, value, apply)) return false;
  }
  return true;
}

const OptionInfo* LenientParser::find_name(std::string_view name, bool abbreviated) const {
  const OptionInfo* found = nullptr;
  for (size_t index = 0; index < utility_.options.size && !name.empty(); ++index) {
    const OptionInfo& row = utility_.options.row(index);
    if (abbreviated ? !row.name.starts_with(name) : row.name != name) continue;
    if (found != nullptr) return nullptr;
    found = &row;
  }
  return found;
}

bool LenientParser::parse_name(std::string_view word, Apply apply) {
  charge_bytes(word.size() + dialect_.names_with_value.size(), price::kByteLoop);
  const size_t equals = word.find('=');
  const std::string_view name = word.substr(0, equals);
  if (name == "help" || name == "version") {
    (name == "help" ? print_help : print_version)(utility_, process_.out());
    status_ = 0;
    return false;
  }
  const OptionInfo* row = find_name(name, false);
  if (row == nullptr && name.starts_with("no-")) {
    const OptionInfo* const opposite = find_name(name.substr(3), false);
    if (opposite != nullptr && opposite->value.empty()) return apply(*opposite, {}, false);
  }
  const bool real_with_value = dialect_.names_with_value.find(formatted(" {} ", name)) != kNowhere;
  if (row == nullptr && !real_with_value) row = find_name(name, true);
  const OptionValue value = equals != kNowhere ? OptionValue(word.substr(equals + 1)) : std::nullopt;
  return use(row, formatted("--{}", name), row != nullptr ? !row->value.empty() : real_with_value, value, apply);
}

bool LenientParser::use(const OptionInfo* row, const String& spelling, bool takes_value, OptionValue value,
                        Apply apply) {
  if (takes_value && !value) {
    if (rest_.empty()) {
      usage_error(process_, formatted("option {}: requires parameter", spelling));
      return false;
    }
    value = rest_[0];
    rest_ = rest_.subspan(1);
  }
  if (row == nullptr) {
    note_ignored(process_, spelling);
    ignored_.push_back(spelling);
    return true;
  }
  if (row->support == OptionInfo::Support::Lacking) {
    process_.lack(spelling);
    return false;
  }
  if (value && !takes_value) {
    usage_error(process_, formatted("option {}: takes no parameter", spelling));
    return false;
  }
  stopped_ = stopped_ || (!row->name.empty() && row->name == dialect_.stop);
  return apply(*row, value.value_or(""), true);
}

void LenientParser::warn_of_ignored(bool quiet) {
  for (const String& spelling : std::exchange(ignored_, {})) {
    if (!quiet) process_.warn("ignoring {}, which fuelsh does not support", spelling);
  }
}

void note_ignored(Process& process, std::string_view what) {
  charge(price::kUtility + current_meter->fuel_for(what.size(), price::kByteLoop));
  process.kernel().note_unsupported(process.name, formatted("{}, which is ignored (L-CURL-002)", what));
}

bool read_seconds(Process& process, std::string_view text, Nanoseconds& time) {
  const std::optional<Nanoseconds> parsed = parse_duration(text);
  if (!parsed) {
    usage_error(process, formatted("'{}' is not a number of seconds", text));
    return false;
  }
  time = *parsed;
  return true;
}

bool read_count(Process& process, std::string_view text, int64_t& count) {
  const std::optional<int64_t> parsed = text == "inf" ? INT64_MAX : parse_integer(text);
  if (!parsed || *parsed < -1) {
    usage_error(process, formatted("'{}' is not a count", text));
    return false;
  }
  count = *parsed < 0 ? INT64_MAX : *parsed;
  return true;
}

}  // namespace fuelsh::net
