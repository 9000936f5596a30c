#include "builtins/text/charsets.h"
#include "builtins/text/common.h"
#include "runtime/base/unicode.h"

namespace fuelsh {
namespace {

struct IconvOptions {
  OptionValue from;
  OptionValue to;
  OptionValue output;
  bool omit = false;
  bool list = false;
};

constexpr Option<IconvOptions> kIconvOptions[] = {
    {'f', "from-code", &IconvOptions::from, "NAME", "the encoding of the input"},
    {'t', "to-code", &IconvOptions::to, "NAME",
     "the encoding of the output; add //TRANSLIT or //IGNORE for what it lacks"},
    {'c', "", &IconvOptions::omit, "leave out what cannot be converted"},
    {'o', "output", &IconvOptions::output, "FILE", "write to FILE"},
    {'l', "list", &IconvOptions::list, "name the encodings"},
    {'s', "silent", kNoEffect},
    {0, "verbose", kLacking},
};

std::optional<Charset> find_charset(Process& process, OptionValue argument) {
  std::string_view name = argument.value_or("");
  name = name.substr(0, name.find('/'));
  if (name.empty()) name = process.utf8() ? "UTF-8" : "ASCII";
  const std::optional<Charset> charset = Charset::named(name);
  if (!charset) process.lack(formatted("the encoding {}", name));
  return charset;
}

bool has_suffix(OptionValue name, std::string_view suffix) {
  String upper(name.value_or(""));
  for (char& c : upper) c = to_upper(c);
  return find_text(upper, suffix, std::min(upper.find('/'), upper.size())) != kNowhere;
}

class Converter {
 public:
  Converter(Process& process, const IconvOptions& options, Charset to, Writer& out)
      : process_(process),
        out_(out),
        to_(to),
        omits_(options.omit),
        ignores_(has_suffix(options.to, "IGNORE")),
        transliterates_(has_suffix(options.to, "TRANSLIT")) {}

  // False if it stopped at something that it could not convert.
  bool convert(Reader& input, Charset from) {
    Bytes pending;
    uint64_t position = 0;
    while (!failed(out_.error()) && !input.at_end()) {
      if (pending.empty()) pending = input.chunk();
      else pending.append(input.chunk());
      std::string_view rest = pending;
      const bool converted = convert_some(rest, from);
      out_.write(converted_);
      converted_.clear();
      position += pending.size() - rest.size();
      if (!converted) return reject(position);
      pending = Bytes(rest);
    }
    if (!pending.empty()) process_.fail("incomplete character or shift sequence at end of buffer");
    // //IGNORE, unlike -c, complains once it is done.
    else if (std::exchange(dropped_, false) && !omits_) return reject(position);
    return pending.empty();
  }

 private:
  using Kind = Charset::Decoded::Kind;

  bool reject(uint64_t position) {
    process_.fail("illegal input sequence at position {}", position);
    return false;
  }

  bool convert_some(std::string_view& rest, Charset& from) {
    charge_bytes(rest.size(), price::kScan);
    while (!rest.empty()) {
      charge(price::kItem);
      if (from.extends_ascii() && static_cast<uint8_t>(rest[0]) < 0x80) {
        const size_t plain = ascii_prefix_length(rest);
        to_.encode_ascii(rest.substr(0, plain), converted_);
        rest.remove_prefix(plain);
        continue;
      }
      const Charset::Decoded decoded = from.decode(rest);
      if (decoded.kind == Kind::Incomplete) break;
      if (decoded.kind == Kind::Invalid || (decoded.kind == Kind::Character && !encode(decoded.code))) {
        if (!omits_ && !ignores_) return false;
        dropped_ = true;
      }
      rest.remove_prefix(decoded.length);
    }
    return true;
  }

  bool encode(char32_t code) {
    if (to_.encode(code, converted_)) return true;
    if (!transliterates_) return false;
    String alike;
    transliterate(code, alike);
    for (const char c : alike) to_.encode(static_cast<char32_t>(c), converted_);
    return true;
  }

  Process& process_;
  Writer& out_;
  Charset to_;
  bool omits_;
  bool ignores_;
  bool transliterates_;
  bool dropped_ = false;
  String converted_;
};

Status run_iconv(Process& process, const IconvOptions& options, Operands paths) {
  process.failure_status = 1;
  if (options.list) {
    Vector<std::string_view> names;
    for (const Charset& charset : all_charsets()) split_at(charset.names, " ", true, names);
    for (const std::string_view name : names) process.out().print("{}//\n", name);
    return 0;
  }
  const std::optional<Charset> from = find_charset(process, options.from);
  const std::optional<Charset> to = find_charset(process, options.to);
  if (!from || !to) return process.status();
  Vector<Reader> inputs;
  for (const std::string_view path : or_standard_input(paths)) {
    Result<Reader> input = process.open_reader(path);
    if (input) inputs.push_back(std::move(*input));
    else process.fail("cannot open input file `{}': {}", path, describe(input.error()));
    // The output may be this very file.
    if (input && options.output) inputs.back().put_back(inputs.back().all());
  }
  Output output(process);
  if (!output.open(options.output == "-" ? std::nullopt : options.output)) return process.status();
  Converter converter(process, options, *to, output.writer());
  for (Reader& input : inputs) {
    if (!converter.convert(input, *from)) break;
    check_input(process, input, "error while reading the input");
  }
  return output.finish();
}

}  // namespace

extern constexpr Utility kIconv = utility<run_iconv, kIconvOptions>(
    "iconv", "[FILE]...", "convert text between encodings", {.compatible = "GNU libc 2.36", .usage_status = 64});

}  // namespace fuelsh
