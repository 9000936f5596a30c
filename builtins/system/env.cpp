#include "builtins/support/wording.h"
#include "builtins/system/wrapper.h"
#include "runtime/base/override.h"

namespace fuelsh {
namespace {

struct EnvOptions {
  bool empty = false;
  bool null = false;
  Vector<std::string_view> unset;
  OptionValue directory;
  OptionValue split;
  uint64_t ignore = 0;
  uint64_t restore = 0;
};

template <bool Ignore>
bool choose_signals(EnvOptions& options, Process& process, std::string_view list) {
  uint64_t chosen = list.data() == nullptr ? UINT64_MAX : 0;
  while (!list.empty()) {
    const std::string_view name = list.substr(0, list.find(','));
    list.remove_prefix(std::min(name.size() + 1, list.size()));
    charge(price::kItem);
    const int signal = signal_number(name).value_or(0);
    if (signal == 0) return usage_error(process, formatted("{}: invalid signal", in_locale_quotes(process, name))) == 0;
    chosen |= signal_bit(signal);
  }
  options.ignore = Ignore ? options.ignore | chosen : options.ignore & ~chosen;
  if (!Ignore) options.restore |= chosen;
  return true;
}

constexpr Option<EnvOptions> kEnvOptions[] = {
    {'i', "ignore-environment", &EnvOptions::empty, "start with no variables"},
    {'0', "null", &EnvOptions::null, "end each variable with NUL"},
    {'u', "unset", &EnvOptions::unset, "NAME", "leave out this variable"},
    {'C', "chdir", &EnvOptions::directory, "DIR", "run the command in DIR"},
    {'S', "split-string", &EnvOptions::split, "TEXT", "take TEXT as several arguments, as a #! line needs"},
    {0, "ignore-signal", choose_signals<true>, "[SIGNALS]", "have the command ignore these signals"},
    {0, "default-signal", choose_signals<false>, "[SIGNALS]", "have the command no longer ignore these signals"},
    {0, "block-signal", kLacking, "[SIGNALS]"},
    {0, "list-signal-handling", kLacking},
    {'v', "debug", kLacking},
};

// The language of -S: blanks, both kinds of quote, backslash escapes, ${NAME} and comments.
class WordSplitter {
 public:
  WordSplitter(Process& process, std::string_view text) : process_(process), rest_(text) {}

  // Reports what is wrong, and then the process's status is not 0.
  Vector<String> split() {
    charge_bytes(rest_.size(), price::kHeavy);
    while (!rest_.empty() && process_.status() == 0) {
      const char c = take();
      if ((c == '\'' || c == '"') && (quote_ == 0 || quote_ == c)) {
        quote_ = quote_ == 0 ? c : '\0';
        word();
      } else if (is_space(c) && quote_ == 0) {
        in_word_ = false;
      } else if (c == '#' && !in_word_) {
        break;
      } else if (c == '\\' && (quote_ != '\'' || rest_.starts_with('\\') || rest_.starts_with('\''))) {
        escape();
      } else if (c == '$' && quote_ != '\'') {
        variable();
      } else {
        word() += c;
      }
    }
    if (quote_ != 0 && process_.status() == 0) process_.fail("no terminating quote in -S string");
    return std::move(words_);
  }

 private:
  char take() {
    const char c = rest_[0];
    rest_.remove_prefix(1);
    return c;
  }
  String& word() { return std::exchange(in_word_, true) ? words_.back() : words_.emplace_back(); }

  void escape() {
    constexpr std::string_view kLetters = "fnrtv_\"#$'\\";
    constexpr std::string_view kMeanings = "\f\n\r\t\v \"#$'\\";
    const char letter = rest_.empty() ? ' ' : take();
    if (letter == '_' && quote_ == 0) in_word_ = false;
    else if (letter == 'c' && quote_ == 0) rest_ = {};
    else if (contains(kLetters, letter)) word() += kMeanings[kLetters.find(letter)];
    else process_.fail("invalid sequence '\\{}' in -S", letter);
  }

  void variable() {
    const size_t length = rest_.starts_with('{') ? name_length(rest_.substr(1)) : 0;
    if (length == 0 || !rest_.substr(length + 1).starts_with('}')) {
      process_.fail("only ${{VARNAME}} expansion is supported, error at: ${}", rest_);
      return;
    }
    charge(price::kItem);
    if (const std::optional<String> value = process_.getenv(rest_.substr(1, length))) word() += *value;
    rest_.remove_prefix(length + 2);
  }

  Process& process_;
  std::string_view rest_;
  Vector<String> words_;
  char quote_ = 0;
  bool in_word_ = false;
};

Status run_in_environment(Process& process, const EnvOptions& options, Operands operands) {
  const bool dash = !operands.empty() && operands[0] == "-";
  if (dash) operands = operands.subspan(1);
  OwnedEnvironment environment = options.empty || dash ? OwnedEnvironment() : OwnedEnvironment(*process.environment);
  for (const std::string_view name : options.unset) {
    if (name.empty() || contains(name, '='))
      return process.fail("cannot unset {}: Invalid argument", in_locale_quotes(process, name));
    environment.unset(name);
  }
  for (; !operands.empty() && contains(operands[0], '='); operands = operands.subspan(1)) {
    charge(price::kItem);
    const size_t equals = operands[0].find('=');
    environment.set(operands[0].substr(0, equals), operands[0].substr(equals + 1));
  }
  if (operands.empty()) {
    if (options.directory) return usage_error(process, "must specify command with --chdir (-C)");
    environment.for_each([&](std::string_view name, std::string_view value) {
      process.out().print("{}={}{}", name, value, options.null ? '\0' : '\n');
    });
    return 0;
  }
  if (options.null) return usage_error(process, "cannot specify --null (-0) with command");
  if (const Errno error = options.directory ? process.files.change_directory(*options.directory) : Errno::Ok;
      failed(error))
    return process.fail("cannot change directory to '{}': {}", options.directory.value_or(""), describe(error));
  process.signals.ignored = (process.signals.ignored & ~options.restore) | options.ignore;
  const Override<const Environment*> changed(process.environment, &environment);
  return replace_with_command(process, operands, in_locale_quotes);
}

Status run_env(const Utility& self, Process& process, Operands arguments) {
  EnvOptions options;
  Vector<Vector<String>> splits;
  Vector<std::string_view> words;
  const auto apply = [&](size_t row, std::string_view value) {
    return kEnvOptions[row].apply(options, process, value);
  };
  // The words of -S may hold more options, so they are parsed in turn. A variable could make that endless.
  while (true) {
    Vector<std::string_view> operands;
    if (const std::optional<Status> status = parse_options(self, process, arguments, apply, operands)) return *status;
    if (!options.split) return run_in_environment(process, options, operands);
    splits.push_back(WordSplitter(process, *options.split).split());
    options.split.reset();
    if (process.status() != 0) return process.status();
    charge(static_cast<int64_t>(operands.size()) + price::kUtility);
    operands.insert(operands.begin(), splits.back().begin(), splits.back().end());
    words = std::move(operands);
    arguments = words;
  }
}

}  // namespace

extern constexpr Utility kEnv{
    "env",   "[NAME=VALUE]... [COMMAND [ARG]...]", "run a command in a changed environment, or list it",
    run_env, option_table<kEnvOptions>(),          kWrapperTraits};

}  // namespace fuelsh
