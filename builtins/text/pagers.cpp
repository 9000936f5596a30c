// less and more. There is never a terminal, so they copy their input, as the real ones do into a pipe.
#include "builtins/text/common.h"

namespace fuelsh {
namespace {

// Drops what only matters on a screen: options, and +COMMAND. `with_argument` are the letters that take one.
Vector<std::string_view> files_among(Operands arguments, std::string_view with_argument) {
  Vector<std::string_view> files;
  bool options_ended = false;
  for (size_t at = 0; at < arguments.size(); ++at) {
    const std::string_view word = arguments[at];
    if (options_ended || word.size() < 2 || !contains("-+", word[0])) files.push_back(word);
    else if (word == "--") options_ended = true;
    else if (word[0] == '-' && word[1] != '-' && word.find_first_of(with_argument) == word.size() - 1) ++at;
  }
  return files;
}

void copy(Process& process, Reader& input) {
  while (!failed(process.out().error()) && !input.at_end()) process.out().write_through(input.chunk());
}

Status run_less(Process& process, Operands arguments) {
  const Vector<std::string_view> files = files_among(arguments, "bhjkoOpPtTxyz#D");
  for (const std::string_view path : or_standard_input(files)) {
    Result<Reader> input = process.open_reader(path);
    if (input) copy(process, *input);
    else if (input.error() == Errno::IsDirectory) process.out().print("{} is a directory\n", path);
    else process.out().print("{}: {}\n", path, describe(input.error()));
  }
  return 0;
}

Status run_more(Process& process, Operands arguments) {
  const Vector<std::string_view> files = files_among(arguments, "n");
  copy(process, process.in());
  for (const std::string_view path : files) {
    Result<Reader> input = process.open_reader(path);
    if (input) {
      process.out().print("::::::::::::::\n{}\n::::::::::::::\n", path);
      copy(process, *input);
    } else if (input.error() == Errno::IsDirectory) {
      process.out().print("\n*** {}: directory ***\n\n", path);
    } else {
      process.warn("cannot open {}: {}", path, describe(input.error()));
    }
  }
  return 0;
}

}  // namespace

extern constexpr Utility kLess = raw_utility<run_less>(
    "less", "[FILE]...", "copy files to stdout, there being no screen to page", {.compatible = "less 590"});
extern constexpr Utility kMore = raw_utility<run_more>(
    "more", "[FILE]...", "copy stdin and files to stdout, there being no screen to page", {.compatible = kUtilLinux});

}  // namespace fuelsh
