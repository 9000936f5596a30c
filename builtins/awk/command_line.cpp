#include "builtins/awk/command_line.h"

#include <algorithm>

#include "builtins/awk/interpreter.h"

namespace fuelsh::awk {
namespace {

// The row of the option that takes the rest of this word or the next word, or else of its last; null if one is unknown.
const OptionInfo* last_option_in(std::string_view word, bool& takes_next) {
  const OptionInfo* row = nullptr;
  const auto find = [&row](const auto& wanted) {
    charge(2 * price::kAllocation);
    const auto* found = std::ranges::find_if(kOptions, wanted);
    row = found != std::end(kOptions) ? found : nullptr;
    return row != nullptr;
  };
  if (word.starts_with("--")) {
    const std::string_view name = word.substr(2, word.find('=') - 2);
    if (!find([name](const OptionInfo& option) { return option.name.starts_with(name); })) return nullptr;
    word.remove_prefix(2 + name.size());
  } else {
    word.remove_prefix(1);
    do {
      if (!find([word](const OptionInfo& option) { return option.letter == word[0]; })) return nullptr;
      word.remove_prefix(1);
    } while (!word.empty() && row->value.empty());
  }
  takes_next = word.empty() && !row->value.empty() && !row->value.starts_with('[');
  return row;
}

// How many words are awk's own. Once it has a program, an option that it does not know is the program's, as in
// `awk -f cut.awk -q`; and so is everything after -E FILE.
size_t count_own_options(Operands arguments) {
  bool has_program = false;
  for (size_t at = 0; at < arguments.size(); ++at) {
    const std::string_view word = arguments[at];
    if (word.size() < 2 || word[0] != '-' || word == "--" || word == "--help" || word == "--version") break;
    bool takes_next = false;
    const OptionInfo* row = last_option_in(word, takes_next);
    if (row == nullptr) return has_program ? at : arguments.size();
    if (takes_next) ++at;
    if (row->letter == 'E') return std::min(at + 1, arguments.size());
    has_program |= row->letter == 'f' || row->letter == 'e';
  }
  return arguments.size();
}

}  // namespace

bool add_last_source(CommandLine& line, Process& process, std::string_view path) {
  line.only_files = true;
  return add_source<CommandLine::Origin::File>(line, process, path);
}

bool add_assignment(CommandLine& line, Process& process, std::string_view text) {
  const size_t length = assigned_name_length(text);
  if (length > 0) {
    line.assignments.emplace_back(text.substr(0, length), text.substr(length + 1));
  } else if (contains(text, '=')) {
    const std::string_view name = text.substr(0, text.find('='));
    process.fail("`{}' is not a legal variable name", name);
    if (contains(name, ':')) process.failure_status = 1;
  } else {
    process.fail("`{}' argument to `-v' not in `var=value' form", text);
    process.failure_status = 1;
  }
  return length > 0;
}

bool set_separator(CommandLine& line, Process& /*process*/, std::string_view separator) {
  line.assignments.emplace_back("FS", separator == "t" && line.traditional ? "\t" : separator);
  return true;
}

bool apply_long_option(CommandLine& line, Process& process, std::string_view text) {
  const std::string_view name = text.substr(0, text.find('='));
  const auto* row = std::ranges::find_if(kOptions, [name](const OptionInfo& option) { return option.name == name; });
  if (name == "version") {
    line.shows_version = true;
  } else if (name.empty() || row == std::end(kOptions)) {
    process.warn("option `-W {}' unrecognized, ignored", text);
  } else if (row->support == OptionInfo::Support::Lacking || (!row->value.empty() && name == text)) {
    process.lack(formatted("-W {}", name));
    return false;
  } else {
    return row->apply(line, process, text.substr(std::min(name.size() + 1, text.size())));
  }
  return true;
}

std::optional<Status> read_command_line(const Utility& self, Process& process, Operands arguments, CommandLine& line) {
  const size_t own = count_own_options(arguments);
  const auto apply = [&](size_t row, std::string_view value) { return kOptions[row].apply(line, process, value); };
  if (const std::optional<Status> status = parse_options(self, process, arguments.first(own), apply, line.operands))
    return *status == 0 ? 0 : process.failure_status;
  if (line.shows_version) {
    print_version(self, process.out());
    return 0;
  }
  line.operands.insert(line.operands.end(), arguments.begin() + static_cast<ptrdiff_t>(own), arguments.end());
  if (line.has_program) return std::nullopt;
  if (line.operands.empty()) {
    usage_error(process, "no program given");
    return 1;
  }
  line.sources.emplace_back(CommandLine::Origin::Text, line.operands[0]);
  line.operands.erase(line.operands.begin());
  return std::nullopt;
}

}  // namespace fuelsh::awk
