// Cookies (RFC 6265), and the Netscape file that curl and wget keep them in.
#pragma once

#include "runtime/net/network.h"

namespace fuelsh::net {

class CookieJar {
 public:
  explicit CookieJar(Process& process) : process_(process) {}

  void take_from(const Response& response, const Url& url);
  // The value of a Cookie header; empty if none applies.
  String header_for(const Url& url) const;

  void load(std::string_view file, bool with_session_cookies = true);
  String save(bool with_session_cookies = true) const;

 private:
  struct Cookie {
    String domain;
    String path;
    String name;
    String value;
    int64_t expires = 0;  // 0 for the session
    bool subdomains = false;
    bool secure = false;
    bool http_only = false;
  };

  void take(std::string_view header, const Url& url);
  void keep(Cookie cookie);
  int64_t now() const { return process_.now() / kSecond; }

  Process& process_;
  Vector<Cookie> cookies_;
};

}  // namespace fuelsh::net
