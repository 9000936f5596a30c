// The parts of openssl that scripts use without keys or certificates: digests, base 64 and random bytes (L-BYTE-002).
#include <algorithm>

#include "builtins/bytes/digest.h"
#include "builtins/bytes/encodings.h"
#include "builtins/support/sizes.h"
#include "builtins/support/utility.h"

namespace fuelsh {
namespace {

constexpr size_t kPemColumns = 64;

struct OpensslDigest {
  std::string_view option;
  std::string_view ours;
  std::string_view title;
  size_t block_size;
};

constexpr OpensslDigest kOpensslDigests[] = {
    {"sha256", "sha256", "SHA2-256", 64},
    {"md5", "md5", "MD5", 64},
    {"sha1", "sha1", "SHA1", 64},
    {"sha224", "sha224", "SHA2-224", 64},
    {"sha384", "sha384", "SHA2-384", 128},
    {"sha512", "sha512", "SHA2-512", 128},
    {"blake2b512", "blake2b", "BLAKE2B-512", 128},
};

const OpensslDigest* find_openssl_digest(std::string_view name) {
  const auto* found = std::ranges::find_if(kOpensslDigests, [&](const OpensslDigest& digest) {
    return std::ranges::equal(name, digest.option, {}, to_lower) ||
           std::ranges::equal(name, digest.title, {}, to_upper);
  });
  return found != std::end(kOpensslDigests) ? found : nullptr;
}

// Options are whole words after one dash or two, and come before the operands.
struct OpensslCall {
  // `flags` and `valued` are names with a space before and after each.
  bool read(Process& process, std::string_view command, Operands words, std::string_view flags,
            std::string_view valued) {
    for (; !words.empty() && words[0].size() > 1 && words[0][0] == '-'; words = words.subspan(1)) {
      charge(price::kFileOperation);
      const std::string_view name = words[0].substr(words[0][1] == '-' ? 2 : 1);
      const auto among = [&](std::string_view names) { return names.find(formatted(" {} ", name)) != kNowhere; };
      if (name.empty()) {
        words = words.subspan(1);
        break;
      }
      if (among(valued)) {
        if (words.size() == 1) return process.fail("Option -{} needs a value", name) == 0;
        words = words.subspan(1);
        (name == "in" ? input : name == "out" ? output : key) = words[0];
      } else if (command == "dgst" && find_openssl_digest(name) != nullptr) {
        digest = find_openssl_digest(name);
      } else if (among(flags)) {
        given.push_back(name);
      } else {
        return process.lack(formatted("{} {}", command, words[0])) == 0;
      }
    }
    operands = words;
    return true;
  }
  // The last that was given of these flags.
  std::string_view last_of(std::initializer_list<std::string_view> flags) const {
    const auto found = std::find_first_of(given.rbegin(), given.rend(), flags.begin(), flags.end());
    return found != given.rend() ? *found : "";
  }
  bool has(std::string_view flag) const { return last_of({flag}) == flag; }

  Vector<std::string_view> given;
  OptionValue input, output, key;
  const OpensslDigest* digest = nullptr;
  Operands operands;
};

String bytes_of_hexadecimal(std::string_view digits) {
  String bytes;
  for (size_t at = 0; at < digits.size(); at += 2)
    bytes += static_cast<char>(hex_value(digits[at]) << 4 | hex_value(digits[at + 1]));
  return bytes;
}

// RFC 2104.
String keyed_digest(const Digest& digest, size_t block_size, std::string_view key, std::string_view message) {
  const auto sum = [&](std::string_view first, std::string_view second) {
    Bytes whole(first);
    whole.append(second);
    Reader input(stream_of(std::move(whole)));
    return digest.of(input, digest.size);
  };
  const String short_key = key.size() > block_size ? bytes_of_hexadecimal(sum(key, "")) : String(key);
  const auto pad = [&](char fill) {
    String block(block_size, fill);
    for (size_t at = 0; at < short_key.size(); ++at) block[at] = static_cast<char>(block[at] ^ short_key[at]);
    return block;
  };
  return sum(pad(0x5C), bytes_of_hexadecimal(sum(pad(0x36), message)));
}

void openssl_dgst(Process& process, const OpensslCall& call, Writer& out) {
  const OpensslDigest& chosen = call.digest != nullptr ? *call.digest : kOpensslDigests[0];
  const Digest& digest = *find_digest(&Digest::name, chosen.ours);
  const bool named = !call.operands.empty();
  for_each_input(process, call.operands, [&](Reader& input, std::string_view path) {
    String sum =
        call.key ? keyed_digest(digest, chosen.block_size, *call.key, input.all()) : digest.of(input, digest.size);
    if (call.last_of({"binary", "hex"}) == "binary") return out.write(bytes_of_hexadecimal(sum));
    if (call.last_of({"r", "c"}) == "r") return out.print("{} *{}\n", sum, named ? path : "stdin");
    for (size_t at = 2; call.has("c") && at < sum.size(); at += 3) sum.insert(at, 1, ':');
    out.print("{}{}({})= {}\n", call.key && named ? "HMAC-" : "", call.digest != nullptr ? chosen.title : "SHA256",
              named ? path : "stdin", sum);
  });
}

void openssl_base64(Process& process, const OpensslCall& call, Writer& out) {
  const std::string_view path = call.input.value_or("-");
  for_each_input(process, {&path, 1}, [&](Reader& input, std::string_view /*path*/) {
    if (call.last_of({"d", "e"}) != "d") {
      encode_stream(input, out, kBase64Encoding, call.has("A") ? 0 : kPemColumns);
      return;
    }
    // Without -A, the real one drops a lone line that has no end.
    const Bytes text = input.all();
    Reader whole(stream_of(call.has("A") || contains(text, '\n') ? text : Bytes()));
    decode_stream(whole, out, kBase64Encoding, true);
  });
}

void openssl_rand(Process& process, const OpensslCall& call, Writer& out) {
  const uint64_t count = call.operands.size() == 1 ? parse_c_unsigned(call.operands[0]).value_or(0) : 0;
  if (count == 0 || count > INT32_MAX) {
    process.fail("rand: give one positive number of bytes");
    return;
  }
  const std::string_view form = call.last_of({"hex", "base64"});
  Result<Reader> noise = process.open_reader("/dev/urandom");
  if (!noise) process.report("/dev/urandom", noise.error());
  // Parts that fill whole lines of base 64.
  constexpr uint64_t kPart = kPemColumns / 4 * 3 * 64;
  for (uint64_t done = 0; noise && done < count && !failed(out.error()); done += kPart) {
    const Bytes part = noise->chunk(static_cast<size_t>(std::min(kPart, count - done)));
    charge_bytes(part.size(), price::kByteLoop);
    Reader input(stream_of(part));
    if (form == "base64") encode_stream(input, out, kBase64Encoding, kPemColumns);
    else if (form == "hex")
      out.write(in_hexadecimal({reinterpret_cast<const uint8_t*>(part.view().data()), part.size()}));
    else out.write(part);
  }
  if (form == "hex") out.put('\n');
}

Status run_openssl(Process& process, Operands words) {
  if (words.empty()) return usage_error(process, "missing command");
  std::string_view command = words[0];
  OpensslCall call;
  if (const OpensslDigest* digest = find_openssl_digest(command)) {
    call.digest = digest;
    command = "dgst";
  }
  const bool encodes = command == "base64" || command == "enc";
  if (command == "version" && words.size() == 1) {
    process.out().line("OpenSSL 3.0 (fuelsh: dgst, base64 and rand)");
    return 0;
  }
  if (command != "dgst" && command != "rand" && !encodes) return process.lack(command);
  const std::string_view flags = encodes ? " a base64 A d e " : command == "rand" ? " hex base64 " : " hex binary r c ";
  if (!call.read(process, command, words.subspan(1), flags,
                 encodes             ? " in out "
                 : command == "rand" ? " out "
                                     : " hmac out "))
    return process.status();
  if (command == "enc" && call.last_of({"a", "base64"}).empty()) return process.lack("enc without -base64");
  if (encodes && !call.operands.empty()) return usage_error(process, formatted("extra operand '{}'", call.operands[0]));
  if (call.input && call.input != "-" && !process.files.stat(*call.input))
    return process.report(*call.input, process.files.stat(*call.input).error());
  const bool to_file = call.output && call.output != "-";
  Result<Writer> file = to_file ? process.open_writer(*call.output) : Writer();
  if (!file) return process.report(call.output.value_or(""), file.error());
  (encodes             ? openssl_base64
   : command == "rand" ? openssl_rand
                       : openssl_dgst)(process, call, to_file ? *file : process.out());
  return to_file && failed(file->flush()) ? process.report(*call.output, file->error()) : process.status();
}

}  // namespace

extern constexpr Utility kOpenssl = raw_utility<run_openssl>(
    "openssl", "dgst|base64|rand [OPTION]... [ARG]...", "compute digests, write or read base 64, or make random bytes",
    {.compatible = "OpenSSL 3.0"});

}  // namespace fuelsh
