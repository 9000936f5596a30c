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
};

Status run_head(Process& process, HeadOptions& options, Operands paths) {
  options.extent.delimiter = line_end(options.zero);
  HeaderPrinter headers(options.headers, paths.size());
  for (const std::string_view path : or_standard_input(paths)) {
    std::optional<Reader> input = open_for_reading(process, path);
    if (!input) continue;
    headers.print(process.out(), path);
    if (options.extent.from_other_end) input->put_back(keep_last(*input, options.extent, &process.out()));
    else pass_first(*input, options.extent, &process.out());
    // What was read from a pipe is gone: `seq 3 | { head -1; cat; }` prints one line.
    if (input->stream() != nullptr && input->stream()->stat().is_regular()) input->hand_back();
    check_reading(process, *input, path);
  }
  return process.status();
}

Vector<String> respell(Operands arguments) {
  return arguments[0].starts_with('-') ? modern_spelling(arguments[0], "qvz") : Vector<String>();
}

}  // namespace

extern constexpr Utility kHead =
    utility_with_old_form<run_head, kHeadOptions, respell>("head", "print the start of files");

}  // namespace fuelsh
