#include "builtins/net/transfer.h"

#include <algorithm>

#include "builtins/archive/compressed_stream.h"
#include "runtime/base/base64.h"

namespace fuelsh::net {
namespace {

// Authorization and Cookie, and the likes of X-Api-Key and Private-Token.
bool is_credential(const Header& header) {
  const String name = lower_case(header.name);
  constexpr std::string_view kWords[] = {"auth",  "cookie", "credential", "jwt",       "key",
                                         "passw", "secret", "session",    "signature", "token"};
  return std::ranges::any_of(kWords, [&](std::string_view word) { return name.find(word) != kNowhere; });
}

}  // namespace

void Transfer::prepare() {
  sent = request;
  Headers& headers = sent.headers;
  if (request.url.login && !headers.find("Authorization"))
    headers.insert(headers.begin(), {"Authorization", basic_credentials(*request.url.login)});
  if (String stored = cookies_ != nullptr ? cookies_->header_for(request.url) : String(); !stored.empty()) {
    if (const auto given = headers.find("Cookie")) stored.append("; ").append(*given);
    headers.set("Cookie", stored);
  }
  // The whole body is at hand, so its length is given instead.
  if (same_name(headers.find("Transfer-Encoding").value_or(""), "chunked")) headers.remove("Transfer-Encoding");
  if (request.body) headers.add_if_missing("Content-Length", formatted("{}", request.body->size()));
}

void Transfer::send() {
  prepare();
  response = {};
  response = exchange(process_, sent);
  if (cookies_ != nullptr) cookies_->take_from(response, request.url);
}

String Transfer::sent_head() const {
  const String host = sent.headers.find("Host") ? String() : formatted("Host: {}\r\n", sent.url.authority());
  return formatted("{} {} HTTP/1.1\r\n{}{}\r\n", sent.method, sent.url.target(), host, sent.headers.lines());
}

bool Transfer::unpack() {
  const String coding = lower_case(response.headers.find("Content-Encoding").value_or("identity"));
  if (coding == "identity" || coding == "none" || response.body.empty()) return true;
  if (coding != "gzip" && coding != "x-gzip") return false;
  Reader packed(stream_of(std::exchange(response.body, {})));
  const Ref<Decompressor> plain = make<Decompressor>(packed, Compression::Gzip);
  response.body = Reader(plain).all();
  return !plain->lost_data();
}

std::optional<ParsedUrl> Transfer::location() const {
  const std::optional<std::string_view> target = response.headers.find("Location");
  if (!target || target->empty() || response.failed() || response.status / 100 != 3) return std::nullopt;
  return resolve_url(request.url, *target);
}

bool Transfer::redirects_to_get() const {
  if (response.status == 303) return request.method != "HEAD";
  return (response.status == 301 || response.status == 302) && request.method == "POST";
}

void Transfer::follow(Url target, bool as_get) {
  ++redirects;
  if (!target.same_origin(request.url)) {
    std::erase_if(request.headers, is_credential);
    request.headers.remove("Host");
  }
  request.url = std::move(target);
  if (!as_get) return;
  request.method = "GET";
  request.body.reset();
  request.headers.remove("Content-Type");
  request.headers.remove("Content-Length");
}

String basic_credentials(std::string_view login) {
  charge_bytes(login.size(), price::kByteLoop);
  const String pair = formatted("{}{}", login, contains(login, ':') ? "" : ":");
  String encoded(base64_size(pair.size()), '\0');
  encode_base64(pair, encoded.data());
  return "Basic " + encoded;
}

Nanoseconds clamp_timeout(Nanoseconds asked) {
  return asked == 0 ? kLongestTimeout : std::clamp(asked, kShortestTimeout, kLongestTimeout);
}

void note_other_scheme(Process& process, const ParsedUrl& parsed) {
  if (!parsed.other_scheme.empty())
    process.kernel().note_unsupported(process.name, formatted("the scheme {} (L-NET-001)", parsed.other_scheme));
}

}  // namespace fuelsh::net
