// A request and the redirects that it leads to. Each is a new exchange, so the allowlist sees them all.
#pragma once

#include "builtins/net/cookies.h"

namespace fuelsh::net {

class Transfer {
 public:
  // `cookies` may be null.
  Transfer(Process& process, Request first, CookieJar* cookies)
      : request(std::move(first)), process_(process), cookies_(cookies) {}

  // Fills `sent` and `response`.
  void send();
  // Fills only `sent`.
  void prepare();
  // The request line and the headers of `sent`, with the empty line after them.
  String sent_head() const;
  // Unpacks a gzip body. False if it is damaged, or packed in another way.
  bool unpack();

  // Where the response points, if it is a redirect.
  std::optional<ParsedUrl> location() const;
  // What browsers do: 303 asks for a GET, and 301 and 302 turn a POST into one.
  bool redirects_to_get() const;
  // Credentials stay behind if it is another origin.
  void follow(Url target, bool as_get);

  Request request;
  Request sent;  // with the headers that follow from its URL, its body and the cookies
  Response response;
  int64_t redirects = 0;

 private:
  Process& process_;
  CookieJar* cookies_;
};

// The value of an Authorization header, for USER:PASSWORD.
String basic_credentials(std::string_view login);
// Within the limits of a time-out; 0 asks for none, and gets the longest.
Nanoseconds clamp_timeout(Nanoseconds asked);
// Lists a scheme that the real tools have and fuelsh lacks.
void note_other_scheme(Process& process, const ParsedUrl& parsed);

}  // namespace fuelsh::net
