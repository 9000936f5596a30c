// What curl's command line asks for.
#pragma once

#include "builtins/net/lenient_options.h"

namespace fuelsh {
extern const Utility kCurl;
}

namespace fuelsh::net {

// One -d, -F or the like.
struct CurlField {
  enum class Kind : uint8_t { Text, Binary, Raw, Encoded, Json, Form, FormString };

  Kind kind;
  std::string_view text;
};

struct CurlOptions {
  // These five last past --next.
  bool silent = false;
  bool show_error = false;
  bool verbose = false;
  bool fail_early = false;
  OptionValue error_file;

  Vector<std::string_view> urls;
  Vector<OptionValue> outputs;  // one for each URL in turn; nothing means the URL's own name
  Vector<std::string_view> uploads;
  Vector<std::string_view> headers;
  Vector<std::string_view> cookies;
  Vector<std::string_view> queries;
  Vector<CurlField> data;
  Vector<CurlField> form;
  OptionValue method, user, bearer, agent, referer, range, resume, cookie_jar, dump_header, write_out, output_dir;
  OptionValue default_scheme, time_condition;
  Nanoseconds max_time = 0;
  Nanoseconds connect_timeout = 0;
  Nanoseconds retry_delay = 0;
  Nanoseconds retry_max_time = 0;
  int64_t max_redirects = 50;
  int64_t retries = 0;
  uint64_t max_filesize = UINT64_MAX;
  bool fail = false;
  bool fail_with_body = false;
  bool follow = false;
  bool include = false;
  bool head = false;
  bool get = false;
  bool compressed = false;
  bool globoff = false;
  bool create_dirs = false;
  bool remote_name_all = false;
  bool remote_header_name = false;
  bool remove_on_error = false;
  bool no_clobber = false;
  bool junk_session_cookies = false;
  bool retry_all_errors = false;
  bool retry_connrefused = false;
  bool post301 = false;
  bool post302 = false;
  bool post303 = false;
  bool https_only = false;
  bool https_only_redirects = false;
};

extern const Dialect kCurlDialect;

// Why a transfer failed: curl's exit status, and its message.
struct CurlError {
  explicit operator bool() const { return status != 0; }

  Status status = 0;
  String message;
};

Status run_curl(Process& process, Operands arguments);

}  // namespace fuelsh::net
