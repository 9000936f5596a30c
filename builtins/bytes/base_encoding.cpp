// base64, base32 and basenc.
#include "builtins/bytes/encodings.h"
#include "builtins/support/sizes.h"
#include "builtins/support/wording.h"

namespace fuelsh {
namespace {

struct EncodingOptions {
  const Encoding* encoding = nullptr;
  bool decode = false;
  bool ignore_garbage = false;
  OptionValue wrap;
};

constexpr Option<EncodingOptions> kEncodingOptions[] = {
    {'d', "decode", &EncodingOptions::decode, "turn the text back into bytes"},
    {'i', "ignore-garbage", &EncodingOptions::ignore_garbage, "with -d: pass over whatever is no digit"},
    {'w', "wrap", &EncodingOptions::wrap, "COLUMNS", "break lines here rather than at 76; 0 for never"},
};

template <const Encoding& Chosen>
constexpr Option<EncodingOptions>::Handler kUseEncoding = set_to<&EncodingOptions::encoding, &Chosen>;

constexpr Option<EncodingOptions> kBasencOptions[] = {
    {0, "base64", kUseEncoding<kBase64Encoding>, "as base64 does"},
    {0, "base64url", kUseEncoding<kBase64UrlEncoding>, "the same, with - and _ for + and /"},
    {0, "base32", kUseEncoding<kBase32Encoding>, "as base32 does"},
    {0, "base32hex", kUseEncoding<kBase32HexEncoding>, "the same, with the digits 0 to V"},
    {0, "base16", kUseEncoding<kBase16Encoding>, "hexadecimal, in capitals"},
    {0, "base2msbf", kUseEncoding<kHighBitFirstEncoding>, "bits, from each byte's highest"},
    {0, "base2lsbf", kUseEncoding<kLowBitFirstEncoding>, "bits, from each byte's lowest"},
    {0, "z85", kUseEncoding<kZ85Encoding>, "five characters for every four bytes"},
    kEncodingOptions[0],
    kEncodingOptions[1],
    kEncodingOptions[2],
};

Status run_basenc(Process& process, const EncodingOptions& options, Operands paths) {
  const std::string_view wrap = options.wrap.value_or("76");
  const std::optional<uint64_t> width = parse_unsigned(wrap);
  if (!width && (wrap.empty() || !all_digits(wrap)))
    return process.fail("invalid wrap size: {}", in_locale_quotes(process, wrap));
  if (options.encoding == nullptr) return usage_error(process, "missing encoding type");
  if (paths.size() > 1) return extra_operand(process, paths[1]);
  const size_t columns = width && *width <= INT64_MAX ? static_cast<size_t>(std::min<uint64_t>(*width, SIZE_MAX)) : 0;
  for_each_input(process, paths, [&](Reader& input, std::string_view /*path*/) {
    if (options.decode) {
      if (!decode_stream(input, process.out(), *options.encoding, options.ignore_garbage))
        process.fail("invalid input");
    } else if (!encode_stream(input, process.out(), *options.encoding, columns)) {
      process.fail("invalid input (length must be multiple of 4 characters)");
    }
  });
  return process.status();
}

template <const Encoding& Chosen>
Status run_encoding(Process& process, EncodingOptions& options, Operands paths) {
  options.encoding = &Chosen;
  return run_basenc(process, options, paths);
}

}  // namespace

extern constexpr Utility kBase64 = utility<run_encoding<kBase64Encoding>, kEncodingOptions>(
    "base64", "[FILE]", "write bytes in base 64, or read them back");
extern constexpr Utility kBase32 = utility<run_encoding<kBase32Encoding>, kEncodingOptions>(
    "base32", "[FILE]", "write bytes in base 32, or read them back");
extern constexpr Utility kBasenc =
    utility<run_basenc, kBasencOptions>("basenc", "[FILE]", "write bytes in a chosen encoding, or read them back");

}  // namespace fuelsh
