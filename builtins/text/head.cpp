#include "builtins/text/ends.h"

namespace fuelsh {
namespace {

struct HeadOptions {
  Extent extent;
  Headers headers = Headers::IfSeveral;
  bool zero = false;
};

template <bool InBytes>
bool set_extent(HeadOptions& options, Process& process, std::string_view text) {
  return options.extent.read(process, text, InBytes, '-');
}

constexpr Option<HeadOptions> kHeadOptions[] = {
    {'n', "lines", set_extent<false>, "NUM", "the first NUM lines (10), or with -NUM all but the last NUM"},
    {'c', "bytes", set_extent<true>, "NUM", "the same in bytes"},
    {'q', "quiet", set_to<&HeadOptions::headers, Headers::Never>, "never name the files"},
    {0, "silent", set_to<&HeadOptions::headers, Headers::Never>, "the same as --quiet"},
    {'v', "verbose", set_to<&HeadOptions::headers, Headers::Always>, "always name the files"},
    {'z', "zero-terminated", &HeadOptions::zero, kZeroHelp},
    {0, "-presume-input-pipe", kNoEffect},
};

Status run_head(Process& process, HeadOptions& options, Operands paths) {
  options.extent.delimiter = line_end(options.zero);
  HeaderPrinter headers(options.headers, paths.size());
  for (const std::string_view path : or_standard_input(paths)) {
    std::optional<Reader> input = open_apart_from_output(process, path);
    if (!input) continue;
    headers.print(process.out(), path);
    if (options.extent.from_other_end) input->put_back(keep_last(*input, options.extent, &process.out()));
    else pass_first(*input, options.extent, &process.out());
    // What was read from a pipe is gone: `seq 3 | { head -1; cat; }` prints one line.
    if (input->stream() != nullptr && input->stream()->stat().is_regular()) input->hand_back();
    check_reading(process, *input, path);
  }
  return conclude_output(process, "error writing 'standard output'");
}

size_t respell_head(Process& /*process*/, Operands arguments, size_t at, Vector<String>& words) {
  const std::string_view word = arguments[at];
  return at == 0 && word.size() > 1 && word[0] == '-' && is_digit(word[1]) && respell_extent(word, "qvz", words) ? 1
                                                                                                                 : 0;
}

}  // namespace

extern constexpr Utility kHead =
    utility_with_old_forms<run_head, kHeadOptions, respell_head>("head", "[FILE]...", "print the start of files");

}  // namespace fuelsh
