#include "builtins/text/common.h"

#include "builtins/support/sizes.h"
#include "builtins/support/wording.h"
#include "builtins/text/byte_filters.h"
#include "builtins/text/scan.h"

namespace fuelsh {
namespace {

bool store(Process& process, std::string_view text, std::optional<uint64_t> parsed, std::string_view complaint,
           uint64_t least, uint64_t& target) {
  if (parsed && *parsed >= least) {
    target = *parsed;
    return true;
  }
  const std::string_view reason = parsed                              ? ": Numerical result out of range"
                                  : all_digits(text) && !text.empty() ? ": Value too large for defined data type"
                                                                      : "";
  process.fail("{}: {}{}", complaint, quoted(process, text), reason);
  return false;
}

}  // namespace

String quoted(const Process& process, std::string_view text) { return in_locale_quotes(process, text); }

bool has_two_operands(Process& process, Operands operands) {
  if (operands.size() > 2) extra_operand(process, operands[2]);
  if (operands.size() == 1) usage_error(process, formatted("missing operand after {}", quoted(process, operands[0])));
  if (operands.empty()) usage_error(process, "missing operand");
  return operands.size() == 2;
}

std::optional<uint64_t> parse_count(std::string_view text) {
  owe_bytes(text.size(), price::kByteLoop);
  while (!text.empty() && is_space(text[0])) text.remove_prefix(1);
  if (text.starts_with('+')) text.remove_prefix(1);
  if (text.empty() || !all_digits(text)) return std::nullopt;
  return static_cast<uint64_t>(parse_integer(text).value_or(INT64_MAX));
}

bool read_count(Process& process, std::string_view text, std::string_view complaint, uint64_t least, uint64_t& count) {
  return store(process, text, parse_count(text), complaint, least, count);
}

bool read_size(Process& process, std::string_view text, std::string_view complaint, uint64_t least, uint64_t& size) {
  return store(process, text, parse_size(text), complaint, least, size);
}

std::optional<size_t> choose(Process& process, std::string_view option, std::string_view argument,
                             std::initializer_list<std::string_view> choices) {
  return match_choice(process, formatted("--{}", option), argument, choices);
}

std::optional<Reader> open_input(Process& process, std::string_view path) {
  Result<Reader> input = process.open_reader(path);
  if (input) return std::move(*input);
  process.report(path, input.error());
  return std::nullopt;
}

std::optional<Reader> open_for_reading(Process& process, std::string_view path) {
  if (path == "-") return open_input(process, path);
  Result<Ref<Stream>> stream = process.open(path, Open::Read);
  if (stream) return Reader(std::move(*stream));
  process.fail("cannot open '{}' for reading: {}", path, describe(stream.error()));
  return std::nullopt;
}

void check_input(Process& process, const Reader& input, std::string_view path) {
  if (failed(input.error())) process.report(path, input.error());
}

std::optional<Bytes> read_whole(Process& process, std::string_view path) {
  std::optional<Reader> input = open_input(process, path);
  if (!input) return std::nullopt;
  Bytes whole = input->all();
  check_input(process, *input, path);
  if (failed(input->error())) return std::nullopt;
  return whole;
}

bool NameList::read(Process& process, std::string_view path, Operands operands) {
  if (!operands.empty()) {
    usage_error(process,
                formatted("extra operand '{}'\nfile operands cannot be combined with --files0-from", operands[0]));
    return false;
  }
  std::optional<Bytes> whole = read_whole(process, path);
  if (!whole) return false;
  text = std::move(*whole);
  if (!text.empty() && text.view().back() != '\0') text.append(kNulByte);
  split_lines(text, '\0', [&](std::string_view name) {
    charge(price::kItem);
    if (path == "-" && name == "-") process.fail("when reading file names from stdin, no file name of '-' allowed");
    else names.push_back(name);
  });
  return !names.empty() || process.status() == 0;
}

Bytes whole_lines(Reader& input, char delimiter) {
  Bytes block = input.lines(delimiter);
  if (!block.empty() && block.view().back() != delimiter) block.append({&delimiter, 1});
  return block;
}

void split_at(std::string_view text, std::string_view separators, bool merge, Vector<std::string_view>& parts) {
  ByteSet set;
  for (const char c : separators) set.add(static_cast<uint8_t>(c));
  charge_bytes(separators.size() + text.size(), kByteMachine);
  for (size_t start = 0, at = 0; at <= text.size(); ++at) {
    if (at < text.size() && !set.has(static_cast<uint8_t>(text[at]))) continue;
    charge(price::kStep);
    if (!merge || at > start) parts.push_back(text.substr(start, at - start));
    start = at + 1;
  }
}

bool Output::open(OptionValue path) {
  if (!path) return true;
  Result<Writer> file = process_.open_writer(*path);
  if (file) file_ = std::move(*file);
  else process_.report(*path, file.error());
  return file_.has_value();
}

Status Output::finish() {
  if (file_ && failed(file_->flush())) process_.fail("write error: {}", describe(file_->error()));
  return process_.status();
}

void write_padded(Writer& out, std::string_view text, size_t width, char fill) {
  if (text.size() < width) out.fill(width - text.size(), fill);
  out.write(text);
}

void write_zero_padded(Writer& out, int64_t number, size_t width) {
  const size_t sign = number < 0 ? 1 : 0;
  if (number < 0) out.put('-');
  write_padded(out, Decimal(number).view().substr(sign), width - std::min(width, sign), '0');
}

Ref<Regex> compile_or_report(Process& process, std::string_view pattern, RegexSyntax syntax) {
  CompiledRegex compiled = compile_regex(process.kernel(), pattern, {.syntax = syntax, .utf8 = process.utf8()});
  if (!compiled.regex) process.fail("{}", compiled.error);
  return std::move(compiled.regex);
}

void for_each_chunk(Process& process, Reader& input, Rate rate, FunctionRef<void(std::string_view)> each) {
  while (!failed(process.out().error())) {
    const Bytes chunk = input.chunk();
    if (chunk.empty()) break;
    charge_bytes(chunk.size(), rate);
    each(chunk);
  }
}

}  // namespace fuelsh
