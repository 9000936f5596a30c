#include "builtins/support/utility.h"
#include "runtime/base/escapes.h"

namespace fuelsh {
namespace {

struct GetoptOptions {
  OptionValue letters;
  OptionValue name;
  OptionValue shell;
  Vector<std::string_view> long_lists;
  bool alternative = false;
  bool quiet = false;
  bool no_output = false;
  bool test = false;
  bool unquoted = false;
};

constexpr Option<GetoptOptions> kGetoptOptions[] = {
    {'a', "alternative", &GetoptOptions::alternative, "let long options start with one dash"},
    {'l', "longoptions", &GetoptOptions::long_lists, "LIST", "the long options, with commas between"},
    {'n', "name", &GetoptOptions::name, "NAME", "report errors under this name"},
    {'o', "options", &GetoptOptions::letters, "LETTERS", "the short options"},
    {'q', "quiet", &GetoptOptions::quiet, "do not report errors"},
    {'Q', "quiet-output", &GetoptOptions::no_output, "write no result"},
    {'s', "shell", &GetoptOptions::shell, "SHELL", "quote for this shell: sh or bash"},
    {'T', "test", &GetoptOptions::test, "exit with 4, to show that long options work"},
    {'u', "unquoted", &GetoptOptions::unquoted, "do not quote the result"},
};

// How many colons follow the option in its list.
enum class Takes : uint8_t { Nothing, Argument, OptionalArgument };

Takes takes_after(std::string_view rest) {
  return rest.starts_with("::") ? Takes::OptionalArgument : rest.starts_with(':') ? Takes::Argument : Takes::Nothing;
}

class Normalizer {
 public:
  Normalizer(Process& process, const GetoptOptions& options, std::string_view letters, Operands words)
      : process_(process),
        options_(options),
        letters_(letters),
        rest_(words),
        options_first_(letters.starts_with('+') || process.getenv("POSIXLY_CORRECT")),
        in_place_(letters.starts_with('-')) {
    if (letters.starts_with('+') || in_place_) letters_.remove_prefix(1);
    for (const std::string_view list : options.long_lists) add_long_options(list);
  }

  Status run() {
    Vector<std::string_view> operands;
    while (!rest_.empty()) {
      const std::string_view word = take();
      if (word == "--") break;
      if (word.size() > 1 && word[0] == '-') {
        option(word);
      } else if (in_place_) {
        add_quoted(word);
      } else {
        operands.push_back(word);
        if (options_first_) break;
      }
    }
    result_ += " --";
    for (const std::string_view word : operands) add_quoted(word);
    while (!rest_.empty()) add_quoted(take());
    if (!options_.no_output) process_.out().line(result_);
    return status_;
  }

 private:
  struct LongOption {
    std::string_view name;
    Takes takes;
  };

  void add_long_options(std::string_view list) {
    charge_bytes(list.size(), price::kHeavy);
    while (!list.empty()) {
      const std::string_view item = list.substr(0, list.find_first_of(", \t\n"));
      list.remove_prefix(std::min(item.size() + 1, list.size()));
      const std::string_view name = item.substr(0, item.find_last_not_of(':') + 1);
      if (!name.empty()) long_options_.push_back({name, takes_after(item.substr(name.size()))});
    }
  }

  std::string_view take() {
    const std::string_view word = rest_[0];
    charge(price::kItem + current_meter->fuel_for(word.size(), price::kByteLoop));
    rest_ = rest_.subspan(1);
    return word;
  }

  void add_quoted(std::string_view word) {
    result_ += ' ';
    if (options_.unquoted) result_ += word;
    else quote_verbatim(word, result_);
  }

  void reject(std::string_view message) {
    status_ = 1;
    if (!options_.quiet && !letters_.starts_with(':'))
      process_.write_error(formatted("{}: {}\n", options_.name.value_or("getopt"), message));
  }

  size_t find_letter(char letter) const {
    charge(price::kItem + current_meter->fuel_for(letters_.size(), price::kScan));
    return letter == ':' || letter == ';' ? kNowhere : letters_.find(letter);
  }

  void option(std::string_view word) {
    const size_t dashes = word[1] == '-' ? 2 : 1;
    const bool could_be_letters = dashes == 1 && find_letter(word[1]) != kNowhere;
    if (dashes == 2 || (options_.alternative && (word.size() > 2 || !could_be_letters))) {
      if (long_option(word, dashes)) return;
      if (!could_be_letters) return reject(formatted("unrecognized option '{}'", word));
    }
    cluster(word.substr(1));
  }

  // False if no long option starts so.
  bool long_option(std::string_view word, size_t dash_count) {
    const size_t equals = word.find('=');
    const std::string_view dashes = word.substr(0, dash_count);
    const std::string_view name = word.substr(0, equals).substr(dash_count);
    Vector<LongOption> matches;
    for (const LongOption& candidate : long_options_) {
      charge(price::kStep + current_meter->fuel_for(candidate.name.size(), price::kScan));
      if (candidate.name == name) matches.clear();
      if (candidate.name.starts_with(name)) matches.push_back(candidate);
      if (candidate.name == name) break;
    }
    if (matches.empty()) return false;
    const LongOption& found = matches[0];
    if (matches.size() > 1) {
      String message = formatted("option '{}' is ambiguous; possibilities:", word);
      for (const LongOption& match : matches) append_format(message, " '{}{}'", dashes, match.name);
      reject(message);
    } else if (equals != kNowhere && found.takes == Takes::Nothing) {
      reject(formatted("option '{}{}' doesn't allow an argument", dashes, found.name));
    } else if (equals == kNowhere && found.takes == Takes::Argument && rest_.empty()) {
      reject(formatted("option '{}{}' requires an argument", dashes, found.name));
    } else {
      result_.append(" --").append(found.name);
      if (equals != kNowhere) add_quoted(word.substr(equals + 1));
      else if (found.takes != Takes::Nothing) add_quoted(found.takes == Takes::Argument ? take() : "");
    }
    return true;
  }

  void cluster(std::string_view letters) {
    while (!letters.empty()) {
      const char letter = letters[0];
      letters.remove_prefix(1);
      const size_t at = find_letter(letter);
      if (at == kNowhere) {
        reject(formatted("invalid option -- '{}'", letter));
        continue;
      }
      const Takes takes = takes_after(letters_.substr(at + 1));
      const bool takes_next = takes == Takes::Argument && letters.empty();
      if (takes_next && rest_.empty()) return reject(formatted("option requires an argument -- '{}'", letter));
      result_.append(" -").push_back(letter);
      if (takes != Takes::Nothing) return add_quoted(takes_next ? take() : letters);
    }
  }

  Process& process_;
  const GetoptOptions& options_;
  std::string_view letters_;
  Operands rest_;
  bool options_first_;
  bool in_place_;
  Vector<LongOption> long_options_;
  String result_;
  Status status_ = 0;
};

Status normalize(Process& process, const GetoptOptions& options, Operands words) {
  constexpr Status kEnhanced = 4;
  if (options.test) return kEnhanced;
  if (options.shell == "csh" || options.shell == "tcsh") return process.lack("quoting for csh");
  if (options.shell && options.shell != "sh" && options.shell != "bash")
    return usage_error(process, "unknown shell after -s or --shell argument");
  if (options.letters) return Normalizer(process, options, *options.letters, words).run();
  if (words.empty()) return usage_error(process, "missing optstring argument");
  return Normalizer(process, options, words[0], words.subspan(1)).run();
}

Status run_getopt(const Utility& self, Process& process, Operands arguments) {
  // The traditional form has no options of its own, and does not quote.
  if (!arguments.empty() && (!arguments[0].starts_with('-') || process.getenv("GETOPT_COMPATIBLE"))) {
    const std::string_view letters =
        arguments[0].substr(std::min(arguments[0].find_first_not_of("+-"), arguments[0].size()));
    return normalize(process, {.letters = letters, .unquoted = true}, arguments.subspan(1));
  }
  return run_with_options<normalize>(kGetoptOptions, self, process, arguments);
}

}  // namespace

extern constexpr Utility kGetopt{"getopt",
                                 "[LETTERS] [--] ARG...",
                                 "put a script's options in a regular form",
                                 run_getopt,
                                 option_table<kGetoptOptions>(),
                                 {.compatible = "util-linux 2.38", .usage_status = 2, .options_first = true}};

}  // namespace fuelsh
