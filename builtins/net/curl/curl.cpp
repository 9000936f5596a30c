// curl: fetches each URL in turn, and puts its answer where the options say.
#include <algorithm>

#include "builtins/net/curl/request.h"
#include "builtins/net/curl/url_pattern.h"
#include "builtins/net/curl/write_out.h"
#include "builtins/net/files.h"
#include "builtins/support/calendar.h"

namespace fuelsh::net {
namespace {

constexpr Status kWriteError = 23;
constexpr Status kTimedOut = 28;

CurlError error_of(const Response& response) {
  const auto status = [&]() -> Status {
    switch (response.failure) {
      case Failure::None: return 0;
      case Failure::Malformed: return 43;
      case Failure::Unresolved: return 6;
      case Failure::Timeout: return kTimedOut;
      case Failure::Tls: return 35;
      case Failure::TooLarge: return 63;
      case Failure::Other: return 56;
      default: return 7;
    }
  }();
  return {status != 0 && response.curl_status != 0 ? response.curl_status : status, response.error};
}

void report(Process& process, const CurlOptions& options, const CurlError& error) {
  if (error && (!options.silent || options.show_error)) process.warn("({}) {}", error.status, error.message);
}

// The URLs between one --next and another.
struct Group {
  Process& process;
  const CurlOptions& options;
  CookieJar* cookies;
  Request request;
  Bytes format;  // of -w
};

// One URL, through its redirects and retries.
class Download {
 public:
  Download(Group& group, String url, size_t number)
      : group_(group),
        process_(group.process),
        options_(group.options),
        transfer_(process_, group.request, group.cookies),
        summary_{std::move(url), number} {}

  // No `output` means the URL's own name.
  Status run(const std::optional<String>& output, std::string_view upload) {
    CurlError& error = summary_.error;
    error = aim();
    if (!error) error = name_output(output);
    if (!error) error = read_upload(upload);
    if (!error) error = fetch_with_retries();
    report(process_, options_, error);
    if (!group_.format.empty()) write_out(process_, group_.format, summary_, transfer_);
    return error.status;
  }

 private:
  CurlError check(const ParsedUrl& parsed, bool https_only) {
    note_other_scheme(process_, parsed);
    const std::string_view refused =
        parsed && https_only && !parsed.url.secure ? "http" : std::string_view(parsed.other_scheme);
    if (!refused.empty()) return {1, formatted("Protocol \"{}\" not supported or disabled in libcurl", refused)};
    return parsed ? CurlError{} : CurlError{3, formatted("URL rejected: {}", parsed.problem)};
  }

  CurlError aim() {
    if (contains(summary_.url, ' ')) return {3, "URL rejected: it holds a space"};
    String text = summary_.url.substr(0, summary_.url.find('#'));
    if (options_.default_scheme && !has_scheme(text)) text = formatted("{}://{}", *options_.default_scheme, text);
    if (const String& more = group_.request.url.query; !more.empty())
      text.append(text.ends_with('?') ? "" : contains(text, '?') ? "&" : "?").append(more);
    ParsedUrl parsed = parse_url(text);
    if (CurlError error = check(parsed, options_.https_only)) return error;
    transfer_.request.url = std::move(parsed.url);
    return {};
  }

  bool to_file() const { return !summary_.filename.empty() || named_by_server_; }
  String in_output_folder(std::string_view name) const { return join_path(options_.output_dir.value_or(""), name); }

  CurlError name_output(const std::optional<String>& output) {
    const String& path = transfer_.request.url.path;
    named_by_server_ = !output && options_.remote_header_name;
    if (output != "-") summary_.filename = in_output_folder(output ? *output : path.substr(path.rfind('/') + 1));
    if (!output && !named_by_server_ && path.ends_with('/'))
      return {kWriteError, "the URL ends in no file name for -O"};
    if (output == "") return {2, "the name after -o is empty"};
    if (!options_.resume) return {};
    if (options_.resume != "-" && !all_digits(*options_.resume)) return {2, "-C takes a number of bytes, or -"};
    offset_ = options_.resume == "-" ? size_of_file(process_, summary_.filename)
                                     : static_cast<uint64_t>(parse_integer(*options_.resume).value_or(0));
    if (offset_ > 0) transfer_.request.headers.set("Range", formatted("bytes={}-", offset_));
    return {};
  }

  CurlError read_upload(std::string_view path) {
    if (path.empty()) return {};
    const bool from_stdin = path == "-" || path == ".";
    CurlError error;
    transfer_.request.body = read_input(process_, from_stdin ? "-" : path, error);
    String& target = transfer_.request.url.path;
    if (error || from_stdin || !target.ends_with('/')) return error;
    for (const char c : form_encoded(base_name(path))) target += c == '+' ? "%20" : std::string_view(&c, 1);
    return {};
  }

  CurlError fetch_with_retries() {
    const Request first = transfer_.request;
    const Nanoseconds start = process_.now();
    Nanoseconds backoff = kSecond;
    for (int64_t left = options_.retries;; --left, backoff = std::min(2 * backoff, kLongestTimeout)) {
      const Nanoseconds began = process_.now();
      CurlError error = fetch();
      summary_.time = std::max<Nanoseconds>(process_.now() - began, 0);
      const std::string_view why = reason_to_retry(error);
      const Nanoseconds delay = retry_delay(backoff);
      const bool in_time = options_.retry_max_time == 0 || process_.now() - start < options_.retry_max_time;
      if (left == 0 || why.empty() || !in_time) return deliver(std::move(error));
      report(process_, options_, to_file() ? error : deliver(error));  // a file gets only the last try
      if (!options_.silent)
        process_.write_error(
            formatted("Warning: Problem {}. Will retry in {} seconds. {} retries left.\n", why, delay / kSecond, left));
      if (!net::pause_after(process_, transfer_.response, delay)) return to_file() ? deliver(std::move(error)) : error;
      transfer_.request = first;
      transfer_.redirects = 0;
    }
  }

  std::string_view reason_to_retry(const CurlError& error) const {
    constexpr int kBusy[] = {408, 429, 500, 502, 503, 504};
    const Failure failure = transfer_.response.failure;
    if (failure == Failure::Denied || failure == Failure::Private) return {};
    if (failure == Failure::Timeout || failure == Failure::Unresolved) return ": timeout";
    if (failure == Failure::Connect && options_.retry_connrefused) return ": connection refused";
    if (std::ranges::count(kBusy, transfer_.response.status) > 0) return ": HTTP error";
    return error && options_.retry_all_errors ? "(retrying all errors)" : "";
  }

  // Retry-After is a number of seconds or a date, by the server's clock.
  int64_t seconds_asked_for() const {
    const net::Headers& headers = transfer_.response.headers;
    const std::optional<std::string_view> asked = headers.find("Retry-After");
    if (!asked || all_digits(*asked)) return parse_integer(asked.value_or("")).value_or(0);
    const Moment own = Moment::at(process_.now());
    const std::optional<std::string_view> sent = headers.find("Date");
    const Moment now = sent ? parse_date(process_, *sent, own, Zone::Utc).value_or(own) : own;
    return parse_date(process_, *asked, now, Zone::Utc).value_or(now).seconds - now.seconds;
  }

  Nanoseconds retry_delay(Nanoseconds backoff) const {
    const int64_t asked = seconds_asked_for();
    if (asked > 0) return std::min(asked, kNever / kSecond) * kSecond;
    return options_.retry_delay > 0 ? options_.retry_delay : backoff;
  }

  CurlError fetch() {
    heads_.clear();
    for (;;) {
      send();
      const Response& response = transfer_.response;
      std::optional<ParsedUrl> next = options_.follow ? transfer_.location() : std::nullopt;
      if (!next) return judge();
      CurlError error = check(*next, options_.https_only || options_.https_only_redirects);
      if (transfer_.redirects >= options_.max_redirects)
        error = {47, formatted("Maximum ({}) redirects followed", options_.max_redirects)};
      if ((transfer_.request.timeout -= response.elapsed) <= 0) error = {kTimedOut, "Operation timed out"};
      if (error) {
        transfer_.response.body = {};
        return error;
      }
      if (options_.referer.value_or("").ends_with(";auto"))
        transfer_.request.headers.set("Referer", transfer_.request.url.text());
      const bool keeps_post = transfer_.request.method == "POST" && (response.status == 301   ? options_.post301
                                                                     : response.status == 302 ? options_.post302
                                                                                              : options_.post303);
      transfer_.follow(std::move(next->url), transfer_.redirects_to_get() && !keeps_post);
    }
  }

  // -X changes only the word that is sent: the rest, and redirects, go by the method that the options imply.
  void send() {
    const String implied =
        std::exchange(transfer_.request.method, String(options_.method.value_or(transfer_.request.method)));
    transfer_.send();
    transfer_.request.method = implied;
    const Response& response = transfer_.response;
    summary_.downloaded = response.body.size();
    if (response.status == 0) return;
    const String sent = transfer_.sent_head();
    const String received = response.head();
    ++summary_.connections;
    summary_.request_bytes +=
        sent.size() + (implied == "POST" && transfer_.sent.body ? transfer_.sent.body->size() : 0);
    summary_.header_bytes += received.size();
    heads_ += received;
    if (options_.verbose) trace('>', sent), trace('<', received);
  }

  void trace(char mark, std::string_view head) {
    while (!head.empty()) process_.write_error(formatted("{} {}\n", mark, take_until(head, '\n')));
  }

  // Leaves in the response only the body that is to be written.
  CurlError judge() {
    Response& response = transfer_.response;
    if (options_.head) response.body = {};  // -I -X GET
    const bool resumed = offset_ > 0 && !response.failed();
    if (resumed && response.status == 416) {
      response.body = {};
      return CurlError{};  // it was complete already
    }
    if (response.status >= 400 && (options_.fail || (options_.fail_with_body && !response.failed()))) {
      if (!options_.fail_with_body) response.body = {}, summary_.downloaded = 0;
      else if (options_.compressed) transfer_.unpack();
      return {22, formatted("The requested URL returned error: {}", response.status)};
    }
    if (resumed && !response.headers.find("Content-Range") && !options_.head) {
      response.body = {};
      return {33, "HTTP server doesn't seem to support byte ranges. Cannot resume."};
    }
    if (options_.compressed && !transfer_.unpack() && !response.failed()) {
      response.body = {};
      return {61, "Unrecognized or bad HTTP Content or Transfer-Encoding"};
    }
    return error_of(response);
  }

  CurlError deliver(CurlError error) {
    if (options_.dump_header) {
      if (CurlError unwritten = write(*options_.dump_header, Bytes(heads_), Open::Append)) return unwritten;
    }
    Bytes output = transfer_.response.body;
    if (options_.include || options_.head) (output = Bytes(heads_)).append(transfer_.response.body);
    if (output.empty() && (error || transfer_.response.status == 304)) return error;
    if (to_file() && error && options_.remove_on_error) return error;
    CurlError unwritten = to_file() ? save(output) : write("-", output, {});
    return unwritten ? unwritten : error;
  }

  CurlError save(const Bytes& output) {
    String& name = summary_.filename;
    OpenMode mode = offset_ > 0 ? Open::Append : Open::Truncate;
    if (const String suggested = named_by_server_ ? suggested_name(transfer_.response) : String(); !suggested.empty()) {
      name = in_output_folder(suggested);
      mode = Open::Exclusive;
    }
    if (options_.no_clobber) name = unused_name(process_, name);
    if (options_.create_dirs) process_.files.make_directories(directory_name(name));
    return write(name, output, mode);
  }

  CurlError write(std::string_view path, const Bytes& bytes, OpenMode mode) {
    const Errno error = write_whole(process_, path, bytes, mode);
    if (!failed(error)) return {};
    return {kWriteError,
            formatted("Failure writing output to {}: {}", path == "-" ? "destination" : path, describe(error))};
  }

  Group& group_;
  Process& process_;
  const CurlOptions& options_;
  Transfer transfer_;
  CurlSummary summary_;
  String heads_;  // of each response on the way
  uint64_t offset_ = 0;
  bool named_by_server_ = false;
};

CurlError prepare(Group& group) {
  Process& process = group.process;
  const CurlOptions& options = group.options;
  if (const OptionValue format = options.write_out) {
    CurlError error;
    group.format = format->starts_with('@') ? without_line_breaks(read_input(process, format->substr(1), error))
                                            : Bytes::borrow(*format);
    if (error) return error;
  }
  if (const OptionValue path = options.dump_header; path && path != "-") {
    if (const Errno error = write_whole(process, *path, {}); failed(error))
      return {kWriteError, formatted("Failed to open {}: {}", *path, describe(error))};
  }
  return describe_request(process, options, group.request);
}

Status fetch_urls(Group& group, size_t& number) {
  const CurlOptions& options = group.options;
  Status status = 0;
  for (size_t index = 0; index < options.urls.size(); ++index) {
    UrlPattern pattern;
    if (const std::string_view problem = pattern.read(options.urls[index], options.globoff); !problem.empty()) {
      report(group.process, options,
             {3, formatted("{} in URL {} (-g takes it as it is)", problem, options.urls[index])});
      return 3;
    }
    const OptionValue output = index < options.outputs.size() ? options.outputs[index]
                               : options.remote_name_all      ? OptionValue()
                                                              : "-";
    const std::string_view upload = index < options.uploads.size() ? options.uploads[index] : "";
    if (!options.uploads.empty()) group.request.method = upload.empty() ? "GET" : "PUT";
    do {
      status = Download(group, pattern.current(), number)
                   .run(output ? pattern.fill(*output) : std::optional<String>(), upload);
      if (status != 0 && options.fail_early) return status;
    } while (pattern.advance());
    ++number;
  }
  return status;
}

// Cookies are kept only when a file of them is named.
Status run_group(Process& process, const CurlOptions& options, CookieJar& jar, size_t& number) {
  Group group{process, options, options.cookie_jar ? &jar : nullptr};
  for (const std::string_view source : options.cookies) {
    if (contains(source, '=')) continue;
    group.cookies = &jar;
    jar.load(*read_whole(process, source), !options.junk_session_cookies);  // a missing file is an empty one
  }
  if (const CurlError error = prepare(group)) {
    report(process, options, error);
    return error.status;
  }
  const Status status = fetch_urls(group, number);
  if (const OptionValue path = options.cookie_jar) {
    if (const Errno error = write_whole(process, *path, Bytes(jar.save())); failed(error))
      process.warn("cannot save the cookies in {}: {}", *path, describe(error));
  }
  return status;
}

}  // namespace

Status run_curl(Process& process, Operands arguments) {
  LenientParser parser(kCurl, kCurlDialect, process, arguments);
  Vector<CurlOptions> groups(1);
  for (;;) {
    CurlOptions& options = groups.back();
    if (const std::optional<Status> status = parser.parse(options, options.urls)) return *status;
    if (options.urls.empty()) {
      usage_error(process, "no URL specified!");
      parser.warn_of_ignored(false);  // -K may have held it
      return process.status();
    }
    if (parser.at_end()) break;
    groups.push_back({options.silent, options.show_error, options.verbose, options.fail_early, options.error_file});
  }
  const CurlOptions& last = groups.back();
  if (const OptionValue path = last.error_file) {
    if (const Errno error = redirect_messages(process, *path, Open::Truncate); failed(error))
      return process.report(*path, error);
  }
  parser.warn_of_ignored(last.silent);
  CookieJar jar(process);
  size_t number = 0;
  Status status = 0;
  for (CurlOptions& options : groups) {
    std::tie(options.silent, options.show_error, options.verbose, options.fail_early) =
        std::tuple(last.silent, last.show_error, last.verbose, last.fail_early);
    if ((status = run_group(process, options, jar, number)) != 0 && options.fail_early) break;
  }
  return status;
}

}  // namespace fuelsh::net
