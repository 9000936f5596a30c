// http, with HTTPie's syntax: http [METHOD] URL [ITEM]...
#include <algorithm>

#include "builtins/jq/json_printer.h"
#include "builtins/jq/json_reader.h"
#include "builtins/net/files.h"
#include "builtins/net/http/items.h"
#include "builtins/net/lenient_options.h"
#include "builtins/net/transfer.h"

namespace fuelsh {

extern const Utility kHttp;

namespace net {
namespace {

struct HttpOptions {
  BodyStyle style = BodyStyle::Unsaid;
  OptionValue raw, print, pretty, output, login, login_type, default_scheme;
  Nanoseconds timeout = 0;
  int64_t max_redirects = 30;
  bool verbose = false;
  bool all = false;
  bool quiet = false;
  bool follow = false;
  bool download = false;
  bool check_status = false;
  bool ignore_stdin = false;
  bool offline = false;
};

template <char Part>
bool print_only(HttpOptions& options, Process& /*process*/, std::string_view /*value*/) {
  options.print = Part == 'h' ? "h" : "b";
  return true;
}

constexpr Option<HttpOptions> kHttpOptionRows[] = {
    {'j', "json", set_to<&HttpOptions::style, BodyStyle::Json, HttpOptions>,
     "send the data items as JSON (the default)"},
    {'f', "form", set_to<&HttpOptions::style, BodyStyle::Form, HttpOptions>, "send them as a form"},
    {0, "multipart", set_to<&HttpOptions::style, BodyStyle::Multipart, HttpOptions>,
     "send them as parts, even with no file"},
    {0, "raw", &HttpOptions::raw, "TEXT", "send this as the body"},
    {'I', "ignore-stdin", &HttpOptions::ignore_stdin, "do not take the body from stdin"},
    {'a', "auth", &HttpOptions::login, "USER:PASSWORD", "log in with this, or with a token"},
    {'A', "auth-type", &HttpOptions::login_type, "TYPE", "basic or bearer"},
    {'p', "print", &HttpOptions::print, "PARTS", "H and B, the request's headers and body; h and b, the response's"},
    {'h', "headers", print_only<'h'>, "print only the response's headers"},
    {'b', "body", print_only<'b'>, "print only its body"},
    {'v', "verbose", &HttpOptions::verbose, "print all of both, for each redirect too"},
    {0, "all", &HttpOptions::all, "print each redirect too"},
    {0, "pretty", &HttpOptions::pretty, "STYLE", "format or all sorts headers and indents JSON; none does not"},
    {'q', "quiet", &HttpOptions::quiet, "print nothing"},
    {'o', "output", &HttpOptions::output, "FILE", "print there"},
    {'d', "download", &HttpOptions::download, "save the body in a file, and print the headers on stderr"},
    {'F', "follow", &HttpOptions::follow, "follow redirects"},
    {0, "max-redirects", set_count<&HttpOptions::max_redirects, HttpOptions>, "N", "follow fewer than N (30)"},
    {0, "check-status", &HttpOptions::check_status, "exit with 3, 4 or 5 for a status of 3xx, 4xx or 5xx"},
    {0, "timeout", set_seconds<&HttpOptions::timeout, HttpOptions>, "SECONDS",
     "give up a request after this long (1 to 600)"},
    {0, "default-scheme", &HttpOptions::default_scheme, "SCHEME", "for a URL that has none"},
    {0, "offline", &HttpOptions::offline, "print the request, and do not send it"},
    {0, "chunked", kNoEffect},
    {0, "ignore-netrc", kNoEffect},
    {'S', "stream", kNoEffect},
    {'s', "style", kNoEffect, "STYLE"},
};

constexpr Dialect kDialect = {
    "P",
    " boundary cert cert-key cert-key-pass ciphers format-options history-print max-headers proxy"
    " response-charset response-mime session session-read-only ssl verify "};

bool is_terminal(const Process& process, int fd) {
  return process.descriptors[fd] != nullptr && process.descriptors[fd]->is_terminal();
}

// Writes the parts of each message that were asked for.
class Printer {
 public:
  Printer(Writer& out, std::string_view parts, bool formats) : out_(out), parts_(parts), formats_(formats) {}

  void request(const Transfer& transfer) {
    message("HB", transfer.sent_head(), transfer.sent.headers, transfer.sent.body.value_or(Bytes()));
  }
  void response(const Response& response) { message("hb", response.head(), response.headers, response.body); }
  bool ends_in_body() const { return after_body_; }

 private:
  void message(std::string_view letters, const String& head, const Headers& headers, const Bytes& body) {
    const bool with_head = contains(parts_, letters[0]);
    const bool with_body = contains(parts_, letters[1]) && !body.empty();
    if (std::exchange(after_body_, with_body) && (with_head || with_body)) out_.write("\n\n");
    if (with_head) put_head(head);
    if (!with_body) return;
    const std::string_view type = headers.find("Content-Type").value_or("");
    const jq::Json json =
        formats_ && (type.find("json") != kNowhere || type.starts_with("text/")) ? jq::parse_json(body) : jq::Json();
    if (json.is_container()) jq::print_json(out_, json, {.pretty = true, .indent = 4, .sort_keys = true});
    else out_.write_through(body);
  }

  void put_head(const String& head) {
    if (!formats_) return out_.write(head);
    Vector<std::string_view> lines = lines_in(head);
    std::sort(lines.begin() + 1, lines.end(), [](std::string_view a, std::string_view b) {
      return std::pair(take_until(a, ':'), a.data()) < std::pair(take_until(b, ':'), b.data());
    });
    for (const std::string_view line : lines) out_.print("{}\r\n", line);
    out_.write("\r\n");
  }

  Writer& out_;
  std::string_view parts_;
  bool formats_;
  bool after_body_ = false;
};

// :3000/x is short for localhost:3000/x.
String whole_url(std::string_view text, std::string_view scheme) {
  if (text.starts_with("://")) text.remove_prefix(3);
  if (has_scheme(text)) return String(text);
  if (!text.starts_with(':')) return formatted("{}://{}", scheme, text);
  return formatted("{}://localhost{}", scheme, text.substr(text.size() > 1 && is_digit(text[1]) ? 0 : 1));
}

bool check_url(Process& process, const ParsedUrl& parsed) {
  note_other_scheme(process, parsed);
  return parsed || (process.fail("error: invalid URL: {}", parsed.problem), false);
}

bool describe_request(Process& process, const HttpOptions& options, Operands words, Request& request) {
  const bool has_method = words.size() > 1 && !words[0].empty() && std::ranges::all_of(words[0], is_alpha);
  ParsedUrl parsed = parse_url(whole_url(words[has_method], options.default_scheme.value_or("http")));
  if (!check_url(process, parsed)) return false;
  request.url = std::move(parsed.url);
  request.timeout = clamp_timeout(options.timeout);
  request.headers.add("Accept-Encoding", options.download ? "identity" : "gzip");
  if (const std::string_view type = options.login_type.value_or("basic"); type != "basic" && type != "bearer") {
    process.lack(formatted("--auth-type {}", type));
    return false;
  }
  if (const OptionValue login = options.login)
    request.headers.add("Authorization",
                        options.login_type == "bearer" ? formatted("Bearer {}", *login) : basic_credentials(*login));
  request.headers.add("User-Agent", "HTTPie/3.2.1");
  const bool may_read_input = !options.ignore_stdin && !is_terminal(process, 0);
  if (!apply_items(process, words.subspan(has_method + 1), options.style, options.raw, may_read_input, request))
    return false;
  request.method = has_method ? words[0] : request.body ? "POST" : "GET";
  std::ranges::transform(request.method, request.method.begin(), to_upper);
  if (!request.body && request.method != "GET" && request.method != "HEAD" && request.method != "OPTIONS")
    request.body.emplace();
  return true;
}

Status converse(Process& process, const HttpOptions& options, Transfer& transfer, Printer& printer) {
  const Response& response = transfer.response;
  for (;;) {
    transfer.prepare();
    printer.request(transfer);
    if (options.offline) return 0;
    transfer.send();
    if (response.failed()) {
      process.fail("error: {}", response.error);
      return response.failure == Failure::Timeout ? 2 : 1;
    }
    if (!options.download && !transfer.unpack()) return process.fail("error: the body cannot be unpacked");
    std::optional<ParsedUrl> next = options.follow || options.download ? transfer.location() : std::nullopt;
    if (!next || options.all || options.verbose) printer.response(response);
    if (!next) break;
    if (!check_url(process, *next)) return 1;
    if (transfer.redirects + 1 == options.max_redirects) {
      process.fail("error: Too many redirects (--max-redirects={}).", options.max_redirects);
      return 6;
    }
    transfer.follow(std::move(next->url),
                    transfer.redirects_to_get() || (response.status == 302 && transfer.request.method != "HEAD"));
  }
  if (response.status < 300 || !(options.check_status || options.download)) return 0;
  process.warn("warning: HTTP {} {}", response.status, response.reason);
  return std::min(response.status / 100, 5);
}

// With stdout redirected, that is the file.
Status save_download(Process& process, const HttpOptions& options, const Url& url, const Response& response) {
  String path(options.output.value_or("-"));
  if (!options.output && is_terminal(process, 1)) {
    if ((path = suggested_name(response)).empty()) path = url.path == "/" ? "index" : base_name(url.path);
    path = unused_name(process, join_path(".", path), '-');
  }
  const Errno error = write_whole(process, path, response.body);
  return failed(error) ? process.report(path, error) : 0;
}

Status run_http(Process& process, Operands arguments) {
  LenientParser parser(kHttp, kDialect, process, arguments);
  HttpOptions options;
  Vector<std::string_view> words;
  if (const std::optional<Status> status = parser.parse(options, words)) return *status;
  if (words.empty()) return usage_error(process, "a URL is required");
  if (options.print.value_or("").find_first_not_of("HBhbm") != kNowhere)
    return usage_error(process, "--print takes H, B, h and b");
  if (contains(options.print.value_or(""), 'm')) note_ignored(process, "the m in --print");
  parser.warn_of_ignored(options.quiet);
  CookieJar jar(process);
  Transfer transfer(process, {}, &jar);
  if (!describe_request(process, options, words, transfer.request)) return 1;

  const bool to_file = options.output && !options.download;
  Result<Writer> out =
      to_file ? process.open_writer(*options.output) : Writer(Ref(process.descriptors[options.download ? 2 : 1]));
  if (!out) return process.report(*options.output, out.error());
  const bool to_terminal = out->stream() != nullptr && out->stream()->is_terminal();
  String parts(options.print.value_or(options.verbose                   ? "HBhb"
                                      : options.offline                 ? "HB"
                                      : to_terminal || options.download ? "hb"
                                                                        : "b"));
  if (options.download) std::erase(parts, 'b');
  if (options.quiet && !to_file) parts.clear();
  Printer printer(*out, parts, options.pretty ? options.pretty == "all" || options.pretty == "format" : to_terminal);
  const Url first = transfer.request.url;
  const Status status = converse(process, options, transfer, printer);
  if (to_terminal && printer.ends_in_body()) out->write("\n\n");
  if (const Errno error = out->flush(); failed(error)) return process.fail("write error: {}", describe(error));
  return status == 0 && options.download && !options.offline ? save_download(process, options, first, transfer.response)
                                                             : status;
}

}  // namespace
}  // namespace net

constinit const Utility kHttp = raw_utility<net::run_http>(
    "http", "[METHOD] URL [ITEM]...",
    "send an HTTP request; an ITEM is Name:value, name==query, name=text, name:=json or name@file",
    {.compatible = "HTTPie 3.2.1"}, option_table<net::kHttpOptionRows>());

}  // namespace fuelsh
