#include "runtime/net/url.h"

#include <algorithm>

#include "runtime/base/format.h"
#include "runtime/net/address.h"

namespace fuelsh::net {
namespace {

constexpr size_t kLongestHost = 254;
constexpr std::string_view kBadHost = "Bad hostname";

uint16_t usual_port(bool secure) { return secure ? 443 : 80; }

void append_escape(String& out, char c) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  const auto byte = static_cast<unsigned char>(c);
  out += {'%', kDigits[byte >> 4], kDigits[byte & 15]};
}

// Some parsers read a backslash as a slash, so none is left for them.
void append_cleaned(String& out, std::string_view text) {
  for (const char c : text) {
    if (c == ' ' || c == '\\' || static_cast<unsigned char>(c) > 127) append_escape(out, c);
    else out += c;
  }
}

String clean_path(std::string_view path) {
  String out;
  if (path.starts_with('/')) path.remove_prefix(1);
  for (bool last = false; !last;) {
    charge(price::kItem);
    last = !contains(path, '/');
    const std::string_view segment = take_until(path, '/');
    const String meaning = percent_decoded(segment);
    if (meaning == "..") out.resize(out.empty() ? 0 : out.rfind('/'));
    if (meaning != "." && meaning != "..") append_cleaned(out += '/', segment);
    else if (last) out += '/';
  }
  return out;
}

// Resolvers read such a name as an address, so it must be one.
bool ends_in_number(std::string_view host) {
  const std::string_view label = host.substr(host.rfind('.') + 1);
  if (label.starts_with("0x")) return label.find_first_not_of("0123456789abcdef", 2) == kNowhere;
  return !label.empty() && all_digits(label);
}

std::string_view read_host(std::string_view given, Url& url) {
  if (given.empty()) return "No host part in the URL";
  if (given.size() > kLongestHost) return kBadHost;
  url.host = lower_case(given);
  std::string_view host = url.host;
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = url.bare_host();
  else if (host.ends_with('.')) host.remove_suffix(1);
  url.numeric = bracketed || ends_in_number(host);
  if (!url.numeric) {
    const bool plain = std::ranges::all_of(host, [](char c) { return is_name_char(c) || c == '-' || c == '.'; });
    return plain && !given.starts_with('.') && given.find("..") == kNowhere ? "" : kBadHost;
  }
  const std::optional<Address> address = Address::parse(host);
  if (!address || address->is_v6() != bracketed) return bracketed ? "Bad IPv6 address" : kBadHost;
  Address::Text room;
  url.host = bracketed ? formatted("[{}]", address->spell(room)) : String(address->spell(room));
  return {};
}

std::string_view read_authority(std::string_view authority, Url& url) {
  if (contains(authority, '\\')) return kBadHost;
  if (const size_t at = authority.rfind('@'); at != kNowhere) {
    url.login = percent_decoded(authority.substr(0, at));
    authority.remove_prefix(at + 1);
  }
  const size_t colon = authority.find(':', authority.starts_with('[') ? authority.find(']') : 0);
  url.port = usual_port(url.secure);
  if (colon != kNowhere && colon + 1 < authority.size()) {
    const std::string_view digits = authority.substr(colon + 1);
    const int64_t port = all_digits(digits) ? parse_integer(digits).value_or(0) : 0;
    if (port < 1 || port > UINT16_MAX) return "Port number was not a decimal number between 1 and 65535";
    url.port = static_cast<uint16_t>(port);
  }
  return read_host(authority.substr(0, colon), url);
}

// The length of the scheme before a colon; 0 if there is none.
size_t scheme_length(std::string_view text) {
  const auto end = std::ranges::find_if_not(text, [](char c) { return is_alnum(c) || contains("+-.", c); });
  return end != text.end() && *end == ':' && is_alpha(text[0]) ? static_cast<size_t>(end - text.begin()) : 0;
}

}  // namespace

String Url::authority() const { return port == usual_port(secure) ? host : formatted("{}:{}", host, port); }
String Url::origin() const { return formatted("{}://{}", scheme(), authority()); }

std::string_view Url::bare_host() const {
  const std::string_view whole = host;
  return whole.starts_with('[') ? whole.substr(1, whole.size() - 2) : whole;
}

// In host:8080/x the colon starts a port.
bool has_scheme(std::string_view text) {
  const size_t length = scheme_length(text);
  return length > 0 && text.substr(length).starts_with(":/");
}

ParsedUrl parse_url(std::string_view text) {
  charge(price::kUtility + current_meter->fuel_for(text.size(), price::kHeavy));
  if (std::ranges::any_of(text, [](unsigned char c) { return c < ' ' || c == 127; }))
    return {.problem = "Control character in the URL"};
  ParsedUrl parsed;
  Url& url = parsed.url;
  text = text.substr(0, text.find('#'));
  if (has_scheme(text)) {
    const String scheme = lower_case(take_until(text, ':'));
    if (scheme != "http" && scheme != "https") return {.problem = "Unsupported scheme", .other_scheme = scheme};
    if (!text.starts_with("//")) return {.problem = "Unsupported number of slashes following scheme"};
    url.secure = scheme == "https";
    text.remove_prefix(2);
  }
  const std::string_view authority = text.substr(0, text.find_first_of("/?"));
  parsed.problem = read_authority(authority, url);
  text.remove_prefix(authority.size());
  const std::string_view path = text.substr(0, text.find('?'));
  url.path = clean_path(path);
  append_cleaned(url.query, text.substr(path.size()));
  return parsed;
}

ParsedUrl resolve_url(const Url& base, std::string_view reference) {
  if (has_scheme(reference)) return parse_url(reference);
  if (reference.starts_with("//")) return parse_url(formatted("{}:{}", base.scheme(), reference));
  String start = base.origin();
  if (reference.empty() || reference.starts_with('#')) start += base.target();
  else if (reference.starts_with('?')) start += base.path;
  else if (!reference.starts_with('/')) start.append(base.path, 0, base.path.rfind('/') + 1);
  ParsedUrl parsed = parse_url(start.append(reference));
  parsed.url.login = base.login;
  return parsed;
}

String percent_decoded(std::string_view text) {
  charge_bytes(text.size(), price::kByteLoop);
  String out;
  for (size_t at = 0; at < text.size(); ++at) {
    const int high = text[at] == '%' && at + 2 < text.size() ? hex_value(text[at + 1]) : -1;
    const int low = high >= 0 ? hex_value(text[at + 2]) : -1;
    out += low < 0 ? text[at] : static_cast<char>(high * 16 + low);
    if (low >= 0) at += 2;
  }
  return out;
}

String form_encoded(std::string_view text) {
  charge_bytes(text.size(), price::kHeavy);
  String out;
  for (const char c : text) {
    if (is_alnum(c) || contains("-._~", c)) out += c;
    else if (c == ' ') out += '+';
    else append_escape(out, c);
  }
  return out;
}

String lower_case(std::string_view text) {
  charge_bytes(text.size(), price::kByteLoop);
  String out(text);
  std::ranges::transform(out, out.begin(), to_lower);
  return out;
}

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view piece = text.substr(0, text.find(separator));
  charge(price::kItem + current_meter->fuel_for(piece.size(), price::kScan));
  text.remove_prefix(std::min(piece.size() + 1, text.size()));
  return piece;
}

}  // namespace fuelsh::net
