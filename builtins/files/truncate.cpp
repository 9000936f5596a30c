#include <algorithm>

#include "builtins/files/dialogue.h"
#include "builtins/files/facts.h"
#include "builtins/support/sizes.h"

namespace fuelsh {
namespace {

using namespace files;

struct TruncateOptions {
  OptionValue size;
  OptionValue reference;
  bool no_create = false;
  bool in_blocks = false;
};

constexpr Option<TruncateOptions> kTruncateOptions[] = {
    {'c', "no-create", &TruncateOptions::no_create, "make no new file"},
    {'o', "io-blocks", &TruncateOptions::in_blocks, "SIZE counts blocks"},
    {'r', "reference", &TruncateOptions::reference, "FILE", "start from FILE's size"},
    {'s', "size", &TruncateOptions::size, "SIZE", "the size; or after + - < > / or %, how to change it"},
};

uint64_t resized(uint64_t size, char change, uint64_t amount) {
  switch (change) {
    case '+': return size + amount;
    case '-': return size - std::min(size, amount);
    case '<': return std::min(size, amount);
    case '>': return std::max(size, amount);
    case '/': return size / amount * amount;
    case '%': return divide_up(size, amount) * amount;
    default: return amount;
  }
}

Status run_truncate(Process& process, const TruncateOptions& options, Operands paths) {
  if (!options.size && !options.reference)
    return usage_error(process, formatted("you must specify either {} or {}", curly(process, "--size"),
                                          curly(process, "--reference")));
  const std::string_view text = trim_space(options.size.value_or("+0"));
  const char change = !text.empty() && contains("+-<>/%", text[0]) ? text[0] : '=';
  const uint64_t unit = options.in_blocks ? kBlockSize : 1;
  const std::string_view amount = trim_space(text.substr(change == '=' ? 0 : 1));
  if (amount.starts_with('+') || amount.starts_with('-'))
    return usage_error(process, "multiple relative modifiers specified");
  const uint64_t count = parse_size(amount).value_or(UINT64_MAX);
  if (count > INT64_MAX / unit) return process.fail("Invalid number: {}", curly(process, text));
  if (count == 0 && contains("/%", change)) return process.fail("division by zero");
  if (options.reference && change == '=')
    return usage_error(process, formatted("you must specify a relative {} with {}", curly(process, "--size"),
                                          curly(process, "--reference")));
  if (paths.empty()) return usage_error(process, "missing file operand");
  const Result<Stat> reference = options.reference ? process.files.stat(*options.reference) : Stat{};
  if (!reference) return cannot(process, "stat", options.reference.value_or(""), reference.error());
  for (const std::string_view path : paths) {
    Result<Ref<Stream>> file = process.files.stat(path)->type == FileType::Fifo
                                   ? Errno::NoDevice  // rather than wait for a reader
                                   : process.open(path, {.write = true, .create = !options.no_create});
    if (!file) {
      if (!options.no_create || file.error() != Errno::NotFound)
        process.fail("cannot open {} for writing: {}", quoted(path), describe(file.error()));
      continue;
    }
    const uint64_t size = resized(options.reference ? reference->size : (*file)->stat().size, change, count * unit);
    if (const Errno error = size > INT64_MAX ? Errno::TooLarge : (*file)->truncate(size); failed(error))
      process.fail("failed to truncate {} at {} bytes: {}", quoted(path), size, describe(error));
  }
  return process.status();
}

}  // namespace

extern constexpr Utility kTruncate =
    utility<run_truncate, kTruncateOptions>("truncate", "FILE...", "shrink or extend files");

}  // namespace fuelsh
