// The folders of PATH are writable, so `echo 'rm f' > /bin/ls; ls` runs rm. Only a path that is spelt out can be
// noticed.
#include <algorithm>

#include "host/api/sandbox_core.h"
#include "host/inspect/rules.h"

namespace fuelsh::inspect {
namespace {

constexpr std::string_view kReplacesProgram = "may be in a folder of PATH, where a file can replace a command";

// It may write to a path that it is given, or go to one.
bool may_write(std::string_view command) {
  constexpr std::string_view kHarmless[] = {"[",      "basename", "cat",    "cmp",      "diff",     "dirname",
                                            "du",     "echo",     "file",   "grep",     "head",     "ls",
                                            "nice",   "nohup",    "printf", "readlink", "realpath", "stat",
                                            "stdbuf", "tail",     "test",   "timeout",  "wc",       "which"};
  if (command == "cd" || command == "pushd") return true;
  return Images::get().registry.find_utility(command) != nullptr &&
         std::ranges::find(kHarmless, command) == std::end(kHarmless);
}

// A relative path counts as if it started at the root, which may be the working directory.
bool enters_program_folder(std::string_view path) {
  size_t depth = 0;
  for (size_t start = 0, end = 0; end != kNowhere; start = end + 1) {
    end = path.find('/', start);
    const std::string_view name = path.substr(start, end - start);
    if (depth == 0 && (name == "usr" || name == "bin")) return true;
    if (name == "..") depth -= size_t{depth > 0};
    else if (!name.empty() && name != ".") ++depth;
  }
  return false;
}

// The path may follow an option, as in -o/bin/ls and of=/bin/ls.
bool names_program_folder(const Argument& word) {
  String text(word.literal ? word.start : word.word->source);
  charge_bytes(text.size(), price::kByteLoop);
  if (!word.literal) std::erase(text, '"');
  const std::string_view path = text;
  const size_t after_option = path.starts_with('-') ? std::min(path.find_first_of("/."), path.size()) : 0;
  return enters_program_folder(path.substr(after_option)) || enters_program_folder(path.substr(path.find('=') + 1));
}

}  // namespace

std::string_view without_system_directory(std::string_view path) {
  for (const std::string_view directory : {"/usr/bin/", "/bin/"}) {
    if (path.starts_with(directory)) return path.substr(directory.size());
  }
  return path;
}

void doubt_replaced_programs(Survey& survey) {
  const auto check = [&](int line, const Argument& word) {
    if (names_program_folder(word)) survey.doubts.push_back({line, word.word->source, kReplacesProgram, {}});
  };
  for (const Survey::Redirection& each : survey.redirections) {
    if (each.kind != ast::RedirectKind::Input) check(each.line, each.path);
  }
  for (const Survey::Call& call : survey.calls) {
    if (!may_write(without_system_directory(call.words[0].start))) continue;
    for (const Argument& word : call.words.subspan(1)) check(call.line, word);
  }
}

}  // namespace fuelsh::inspect
