#include "builtins/support/utility.h"

#include "runtime/base/version.h"

namespace fuelsh {
namespace {

class OptionParser {
 public:
  using Apply = FunctionRef<bool(size_t row, std::string_view argument)>;

  OptionParser(const Utility& utility, Process& process, Operands arguments, Apply apply)
      : utility_(utility), table_(utility.options), process_(process), rest_(arguments), apply_(apply) {}

  std::optional<Status> parse(Vector<std::string_view>& operands) {
    while (!rest_.empty()) {
      const std::string_view word = take();
      if (word == "--") break;
      if (word.size() < 2 || word[0] != '-') {
        operands.push_back(word);
        if (utility_.traits.options_first) break;
      } else if (!operands.empty() && process_.getenv("POSIXLY_CORRECT")) {
        operands.push_back(word);
        break;
      } else if (!(word[1] == '-' ? parse_long(word.substr(2)) : parse_cluster(word.substr(1)))) {
        return answered_ ? 0 : process_.failure_status;
      }
    }
    charge(static_cast<int64_t>(rest_.size()) * 2 * price::kItem);  // env env env ... copies them at each level
    operands.insert(operands.end(), rest_.begin(), rest_.end());
    return std::nullopt;
  }

 private:
  std::string_view take() {
    charge(price::kItem);
    const std::string_view word = rest_[0];
    rest_ = rest_.subspan(1);
    return word;
  }

  bool reject(std::string_view message) {
    usage_error(process_, message);
    return false;
  }

  bool answer(std::string_view name) {
    (name == "help" ? print_help : print_version)(utility_, process_.out());
    answered_ = true;
    return false;
  }

  bool use(size_t index, std::string_view argument, bool by_name) {
    const OptionInfo& option = table_.row(index);
    if (option.name == "help" || option.name == "version") return answer(option.name);
    if (option.support != OptionInfo::Support::Lacking) return apply_(index, argument);
    process_.lack(by_name ? formatted("--{}", option.name) : formatted("-{}", option.letter));
    return false;
  }

  size_t find_letter(char letter) const {
    owe(static_cast<int64_t>(table_.size) / 2);
    for (size_t index = 0; index < table_.size && letter != 0; ++index) {
      if (table_.row(index).letter == letter) return index;
    }
    return kNowhere;
  }

  bool parse_cluster(std::string_view letters) {
    while (!letters.empty()) {
      charge(price::kItem);
      const char letter = letters[0];
      size_t index = letter == '#' ? kNowhere : find_letter(letter);
      if (index == kNowhere && is_digit(letter) && (index = find_letter('#')) != kNowhere) {
        const std::string_view digits = letters.substr(0, letters.find_first_not_of("0123456789,"));
        letters.remove_prefix(digits.size());
        if (!use(index, digits, false)) return false;
        continue;
      }
      if (index == kNowhere) return reject(formatted("invalid option -- '{}'", letter));
      letters.remove_prefix(1);
      const std::string_view wanted = table_.row(index).value;
      std::string_view argument;
      if (!wanted.empty() && !letters.empty()) {
        argument = std::exchange(letters, {});
      } else if (!wanted.empty() && !wanted.starts_with('[')) {
        if (rest_.empty()) return reject(formatted("option requires an argument -- '{}'", letter));
        argument = take();
      }
      if (!use(index, argument, false)) return false;
    }
    return true;
  }

  bool parse_long(std::string_view word) {
    const size_t equals = word.find('=');
    const std::string_view name = word.substr(0, equals);
    size_t index = kNowhere;
    int candidates = 0;
    owe(static_cast<int64_t>(table_.size));
    for (size_t row = 0; row < table_.size && !name.empty(); ++row) {
      if (!table_.row(row).name.starts_with(name)) continue;
      const bool exact = table_.row(row).name == name;
      index = row;
      candidates = exact ? 1 : candidates + 1;
      if (exact) break;
    }
    if (candidates > 1) return reject(formatted("option '--{}' is ambiguous", name));
    if (candidates == 0) {
      for (const std::string_view common : {"help", "version"}) {
        if (!word.empty() && common.starts_with(word)) return answer(common);
      }
      return reject(formatted("unrecognized option '--{}'", word));
    }
    const OptionInfo& option = table_.row(index);
    if (equals != kNowhere) {
      if (option.value.empty()) return reject(formatted("option '--{}' doesn't allow an argument", option.name));
      return use(index, word.substr(equals + 1), true);
    }
    if (option.value.empty() || option.value.starts_with('[')) return use(index, {}, true);
    if (rest_.empty()) return reject(formatted("option '--{}' requires an argument", option.name));
    return use(index, take(), true);
  }

  const Utility& utility_;
  const OptionTable& table_;
  Process& process_;
  Operands rest_;
  Apply apply_;
  bool answered_ = false;
};

String spelling_of(const OptionInfo& option) {
  if (option.letter == '#') return "-NUMBER";
  String text = option.letter != 0 ? formatted("-{}{}", option.letter, option.name.empty() ? "" : ", ") : "    ";
  if (!option.name.empty()) append_format(text, "--{}", option.name);
  if (option.value.empty()) return text;
  if (option.name.empty()) return text.append(option.value.starts_with('[') ? "" : " ").append(option.value);
  return option.value.starts_with('[') ? text.append("[=").append(option.value.substr(1))
                                       : text.append("=").append(option.value);
}

}  // namespace

std::optional<Status> parse_options(const Utility& utility, Process& process, Operands arguments,
                                    FunctionRef<bool(size_t row, std::string_view argument)> apply,
                                    Vector<std::string_view>& operands) {
  process.failure_status = utility.traits.usage_status;
  return OptionParser(utility, process, arguments, apply).parse(operands);
}

void print_help(const Utility& utility, Writer& out) {
  out.print("Usage: {} {}{}\n{}\n\n", utility.name, utility.options.size > 0 ? "[OPTION]... " : "", utility.usage,
            utility.summary);
  bool has_help = false;
  bool has_version = false;
  for (size_t index = 0; index < utility.options.size; ++index) {
    const OptionInfo& option = utility.options.row(index);
    has_help |= option.name == "help";
    has_version |= option.name == "version";
    // GNU's tools keep the options with three dashes to themselves.
    if (!option.name.starts_with('-')) out.print("  {:<28}  {}\n", spelling_of(option), option.help);
  }
  if (!has_help) out.print("  {:<28}  show this text\n", "    --help");
  if (!has_version) out.print("  {:<28}  show the version\n", "    --version");
}

void print_version(const Utility& utility, Writer& out) {
  out.print("{} (fuelsh) {}, compatible with {}\n", utility.name, release_version(), utility.traits.compatible);
}

bool answered_help_or_version(const Utility& utility, Process& process, Operands arguments) {
  if (arguments.size() != 1 || (arguments[0] != "--help" && arguments[0] != "--version")) return false;
  (arguments[0] == "--help" ? print_help : print_version)(utility, process.out());
  return true;
}

Status usage_error(Process& process, std::string_view message) {
  return process.fail("{}\nTry '{} --help' for more information.", message, process.name);
}

void for_each_input(Process& process, Operands paths, FunctionRef<void(Reader& input, std::string_view path)> each) {
  static constexpr std::string_view kStandardInput[] = {"-"};
  for (const std::string_view path : paths.empty() ? Operands(kStandardInput) : paths) {
    Result<Reader> input = process.open_reader(path);
    if (input) each(*input, path);
    if (const Errno error = input ? input->error() : input.error(); failed(error)) process.report(path, error);
  }
}

}  // namespace fuelsh
