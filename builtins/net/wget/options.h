// What wget's command line asks for.
#pragma once

#include "builtins/net/lenient_options.h"

namespace fuelsh {
extern const Utility kWget;
}

namespace fuelsh::net {

struct WgetOptions {
  enum class Talk : uint8_t { Quiet, Brief, Verbose };

  Vector<std::string_view> headers;
  OptionValue document, log, appended_log, input_file, folder, agent, referer, user, password;
  OptionValue method, post_data, post_file, body_data, body_file, load_cookies, save_cookies, retry_statuses;
  Talk talk = Talk::Verbose;
  Nanoseconds timeout = 0;
  Nanoseconds connect_timeout = 0;
  Nanoseconds wait = 0;
  Nanoseconds longest_retry_wait = 10 * kSecond;
  int64_t tries = 20;
  int64_t max_redirects = 20;
  bool cookies = true;
  bool keep_session_cookies = false;
  bool server_response = false;
  bool save_headers = false;
  bool spider = false;
  bool resume = false;
  bool no_clobber = false;
  bool content_disposition = false;
  bool content_on_error = false;
  bool trust_server_names = false;
  bool retry_connrefused = false;
};

extern const Dialect kWgetDialect;

Status run_wget(Process& process, Operands arguments);

}  // namespace fuelsh::net
