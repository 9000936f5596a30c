// The one reader of URLs. What it gives is both what the allowlist checks and what is sent, in a spelling that leaves
// another parser nothing to read differently.
#pragma once

#include <optional>

#include "runtime/base/text.h"

namespace fuelsh::net {

struct Url {
  std::string_view scheme() const { return secure ? "https" : "http"; }
  // The host, and the port unless it is the scheme's own.
  String authority() const;
  String origin() const;
  String target() const { return path + query; }
  String text() const { return origin() + target(); }
  // Without the brackets of IPv6.
  std::string_view bare_host() const;
  bool same_origin(const Url& other) const {
    return secure == other.secure && port == other.port && host == other.host;
  }

  bool secure = false;
  bool numeric = false;  // the host is an address
  uint16_t port = 80;
  String host;                  // in lower case
  String path;                  // starts with a slash, and has no dot segments
  String query;                 // with its question mark, or empty
  std::optional<String> login;  // USER:PASSWORD, decoded
};

struct ParsedUrl {
  explicit operator bool() const { return problem.empty(); }

  Url url;
  std::string_view problem;
  String other_scheme;  // if that is the problem
};

// With no scheme it is http. Spaces are encoded, and the fragment is dropped.
ParsedUrl parse_url(std::string_view text);
// Where a Location header leads.
ParsedUrl resolve_url(const Url& base, std::string_view reference);
bool has_scheme(std::string_view text);

// Leaves a percent sign that starts no escape.
String percent_decoded(std::string_view text);
// As a form's name or value.
String form_encoded(std::string_view text);

String lower_case(std::string_view text);
// Takes the text before the first `separator` off the front, and the separator too.
std::string_view take_until(std::string_view& text, char separator);

}  // namespace fuelsh::net
