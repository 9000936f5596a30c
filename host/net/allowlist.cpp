#include "host/net/allowlist.h"

#include <algorithm>
#include <fuelsh/common.hpp>

namespace fuelsh {
namespace {

// Whether some server could read a step upwards into the path: by decoding it again, by taking a backslash for a
// slash, or by dropping what follows the dots, as in /api/..;/admin.
bool might_climb(std::string_view path) {
  constexpr int kMostDecodings = 4;
  String text(path);
  for (int round = 0;; ++round) {
    String decoded = net::percent_decoded(text);
    if (decoded == text) break;
    if (round == kMostDecodings) return true;
    text = std::move(decoded);
  }
  std::ranges::replace(text, '\\', '/');
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view segment = net::take_until(rest, '/');
    if (!segment.starts_with("..")) continue;
    const size_t after = segment.find_first_not_of('.');
    if (after == kNowhere || static_cast<unsigned char>(segment[after]) <= ' ' || contains(";?#", segment[after]))
      return true;
  }
  return false;
}

std::string_view problem_with(std::string_view entry, const net::ParsedUrl& parsed) {
  if (!net::has_scheme(entry) || !parsed.other_scheme.empty()) return "it must start with http:// or https://";
  if (contains(entry, '*')) return "there are no wildcards: list each host, and a path covers all beneath it";
  if (!parsed) return parsed.problem;
  if (entry.find_first_of("?# ") != kNowhere) return "it cannot have a query, a fragment or a space";
  if (parsed.url.login) return "it cannot have a user or a password";
  return might_climb(parsed.url.path) ? "its path has a disguised .. in it" : "";
}

}  // namespace

Allowlist::Allowlist(const std::vector<std::string>& entries) {
  const Unmetered unmetered;
  for (const std::string& text : entries) {
    const net::ParsedUrl parsed = net::parse_url(text);
    if (const std::string_view problem = problem_with(text, parsed); !problem.empty()) {
      const std::string shown = text.substr(0, std::min<size_t>(text.find('\0'), 300));
      throw Error("'" + shown + "' cannot be on the allowlist (--allow-net): " + std::string(problem));
    }
    Entry& entry = entries_.emplace_back();
    entry.origin = std::string_view(parsed.url.origin());
    for (std::string_view rest = std::string_view(parsed.url.path).substr(1); !rest.empty();)
      entry.segments.emplace_back(net::percent_decoded(net::take_until(rest, '/')));
  }
}

bool Allowlist::Entry::covers(std::string_view path) const {
  std::string_view rest = path.substr(1);
  for (const std::string_view segment : segments) {
    if (net::percent_decoded(net::take_until(rest, '/')) != segment) return false;
  }
  return segments.empty() || !might_climb(path);
}

bool Allowlist::allows(const net::Url& url) const {
  const String origin = url.origin();
  return std::ranges::any_of(entries_, [&](const Entry& entry) {
    charge(price::kStep);
    return entry.origin == std::string_view(origin) && entry.covers(url.path);
  });
}

}  // namespace fuelsh
