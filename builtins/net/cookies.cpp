#include "builtins/net/cookies.h"

#include <algorithm>

#include "builtins/net/files.h"
#include "builtins/support/calendar.h"

namespace fuelsh::net {
namespace {

constexpr std::string_view kHttpOnly = "#HttpOnly_";
constexpr size_t kLongestCookie = 4096;

bool is_under(const Url& url, std::string_view domain) {
  const std::string_view host = url.bare_host();
  return !url.numeric && host.size() > domain.size() && host.ends_with(domain) &&
         host[host.size() - domain.size() - 1] == '.';
}

bool path_matches(std::string_view path, std::string_view prefix) {
  return path.starts_with(prefix) &&
         (path.size() == prefix.size() || prefix.ends_with('/') || path[prefix.size()] == '/');
}

std::string_view without_dot(std::string_view domain) { return domain.substr(domain.starts_with('.') ? 1 : 0); }
std::string_view truth(bool value) { return value ? "TRUE" : "FALSE"; }

}  // namespace

void CookieJar::take_from(const Response& response, const Url& url) {
  for (const auto& [name, value] : response.headers) {
    if (same_name(name, "Set-Cookie") && value.size() <= kLongestCookie) take(value, url);
  }
}

void CookieJar::take(std::string_view header, const Url& url) {
  std::string_view pair = take_until(header, ';');
  if (!contains(pair, '=') || contains(pair, '\t') || !is_header_value(pair)) return;
  Cookie cookie{.domain = String(url.bare_host()), .path = url.path.substr(0, url.path.rfind('/') + 1)};
  cookie.name = trim_space(take_until(pair, '='));
  cookie.value = trim_space(pair);
  std::optional<int64_t> age;
  while (!header.empty()) {
    std::string_view value = take_until(header, ';');
    const String key = lower_case(trim_space(take_until(value, '=')));
    value = trim_space(value);
    if (key == "secure") cookie.secure = true;
    if (key == "httponly") cookie.http_only = true;
    if (key == "path" && value.starts_with('/') && !contains(value, '\t')) cookie.path = value;
    if (key == "max-age") age = parse_integer(value);
    if (key == "expires") {
      if (const std::optional<Moment> date = parse_date(process_, value, {now()}, Zone::Utc))
        cookie.expires = std::max<int64_t>(date->seconds, 1);
    }
    if (key == "domain" && !value.empty()) {
      cookie.domain = lower_case(without_dot(value));
      cookie.subdomains = !url.numeric;
      if (cookie.domain != url.bare_host() && !(is_under(url, cookie.domain) && contains(cookie.domain, '.'))) return;
    }
  }
  if (age) cookie.expires = *age > 0 ? later(now(), *age) : 1;
  if (!cookie.name.empty() && (url.secure || !cookie.secure)) keep(std::move(cookie));
}

void CookieJar::keep(Cookie cookie) {
  charge(price::kItem * static_cast<int64_t>(cookies_.size() + 1));
  std::erase_if(cookies_, [&](const Cookie& old) {
    return old.name == cookie.name && old.domain == cookie.domain && old.path == cookie.path;
  });
  if (cookie.expires == 0 || cookie.expires > now()) cookies_.push_back(std::move(cookie));
}

String CookieJar::header_for(const Url& url) const {
  String header;
  for (const Cookie& cookie : cookies_) {
    charge(price::kItem + current_meter->fuel_for(cookie.value.size(), price::kCopy));
    const bool here = cookie.domain == url.bare_host() || (cookie.subdomains && is_under(url, cookie.domain));
    if (here && path_matches(url.path, cookie.path) && (url.secure || !cookie.secure))
      append_format(header, "{}{}={}", header.empty() ? "" : "; ", cookie.name, cookie.value);
  }
  return header;
}

void CookieJar::load(std::string_view file, bool with_session_cookies) {
  for (std::string_view line : lines_in(file)) {
    Cookie cookie{.http_only = line.starts_with(kHttpOnly)};
    if (cookie.http_only) line.remove_prefix(kHttpOnly.size());
    if (line.starts_with('#') || line.size() > 2 * kLongestCookie) continue;
    cookie.domain = lower_case(without_dot(take_until(line, '\t')));
    // wget writes the port after the host.
    if (std::ranges::count(cookie.domain, ':') == 1) cookie.domain.resize(cookie.domain.find(':'));
    cookie.subdomains = take_until(line, '\t') == "TRUE";
    cookie.path = take_until(line, '\t');
    cookie.secure = take_until(line, '\t') == "TRUE";
    cookie.expires = parse_integer(take_until(line, '\t')).value_or(0);
    cookie.name = take_until(line, '\t');
    cookie.value = line;
    if (!cookie.name.empty() && (with_session_cookies || cookie.expires != 0)) keep(std::move(cookie));
  }
}

String CookieJar::save(bool with_session_cookies) const {
  String file = "# Netscape HTTP Cookie File\n\n";
  for (const Cookie& cookie : cookies_) {
    charge(price::kUtility);
    if (!with_session_cookies && cookie.expires == 0) continue;
    append_format(file, "{}{}{}\t{}\t{}\t{}\t{}\t{}\t{}\n", cookie.http_only ? kHttpOnly : "",
                  cookie.subdomains ? "." : "", cookie.domain, truth(cookie.subdomains), cookie.path,
                  truth(cookie.secure), cookie.expires, cookie.name, cookie.value);
  }
  return file;
}

}  // namespace fuelsh::net
