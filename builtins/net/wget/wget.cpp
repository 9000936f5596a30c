// wget: saves each URL in a file, and tells of it on stderr.
#include <algorithm>

#include "builtins/net/files.h"
#include "builtins/net/transfer.h"
#include "builtins/net/wget/options.h"
#include "builtins/support/calendar.h"
#include "builtins/support/wording.h"

namespace fuelsh::net {
namespace {

using Talk = WgetOptions::Talk;

// Of several, the lowest is the exit status, but for kGeneral, which any other outranks.
enum Exit : Status { kGeneral = 1, kFile = 3, kNetwork = 4, kTls = 5, kLogin = 6, kServer = 8 };

String name_from(const Url& url) {
  const String last = url.path.substr(url.path.rfind('/') + 1);
  String name;
  for (const char c : percent_decoded((last.empty() ? "index.html" : last) + url.query)) {
    if (c == '/' || static_cast<unsigned char>(c) < ' ') append_format(name, "%{:02X}", int{c});
    else name += c;
  }
  name.resize(std::min(name.size(), Files::kLongestName - 19));  // room for a number
  return name == "-" ? "./-" : name;
}

String rounded(double amount) {
  constexpr std::string_view kUnits = "KMGT";
  size_t unit = 0;
  for (amount /= 1024; amount >= 1024 && unit + 1 < kUnits.size(); amount /= 1024) ++unit;
  return formatted("{:.{}f}{}", amount, amount < 10 ? 1 : 0, kUnits[unit]);
}

class Wget {
 public:
  Wget(Process& process, const WgetOptions& options) : process_(process), options_(options), jar_(process) {}

  Status run(Vector<std::string_view>& urls) {
    const Bytes list = options_.input_file ? read(*options_.input_file) : Bytes();
    for (const std::string_view line : lines_in(list)) urls.push_back(line);
    if (options_.load_cookies) jar_.load(*read_whole(process_, *options_.load_cookies));
    describe_request();
    if (status_ != 0 || !open_document()) return status_;
    for (size_t index = 0; index < urls.size(); ++index) {
      if (index > 0 && options_.wait > 0) net::pause_after(process_, {.live = live_}, options_.wait);
      fetch(urls[index]);
    }
    if (options_.save_cookies)
      write(*options_.save_cookies, Bytes(jar_.save(options_.keep_session_cookies)), Open::Truncate);
    return status_;
  }

 private:
  template <class... Arguments>
  void say(Talk least, fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
    if (options_.talk >= least) process_.write_error(formatted(pattern, std::forward<Arguments>(arguments)...));
  }
  void note(Exit status) {
    if (status_ == 0 || (status != kGeneral && (status_ == kGeneral || status < status_))) status_ = status;
  }
  String stamp() const { return format_time(process_, "%F %T", Moment::at(process_.now())); }
  String quoted(std::string_view name) const { return in_locale_quotes(process_, name); }

  bool check_file(std::string_view path, Errno error) {
    if (failed(error)) process_.write_error(formatted("{}: {}\n", path, describe(error))), note(kFile);
    return !failed(error);
  }
  Bytes read(std::string_view path) {
    Result<Bytes> bytes = read_whole(process_, path);
    check_file(path, bytes.error());
    return std::move(*bytes);
  }
  bool write(std::string_view path, const Bytes& bytes, OpenMode mode) {
    return check_file(path, write_whole(process_, path, bytes, mode));
  }

  // As with the shell's >, the file is emptied before anything is fetched.
  bool open_document() {
    const OptionValue path = options_.document;
    if (!path || path == "-" || options_.spider) return true;
    if (options_.no_clobber && process_.files.stat(*path)) {
      say(Talk::Verbose, "File {} already there; not retrieving.\n", quoted(*path));
      status_ = kGeneral;
      return false;
    }
    return write(*path, {}, options_.resume ? Open::Append : Open::Truncate) || (status_ = kGeneral, false);
  }

  void describe_request() {
    const OptionValue data = options_.post_data ? options_.post_data : options_.body_data;
    const OptionValue file = options_.post_file ? options_.post_file : options_.body_file;
    if (data || file) first_.body = data ? Bytes::borrow(*data) : read(*file);
    first_.method = options_.method.value_or(first_.body ? "POST" : options_.spider ? "HEAD" : "GET");
    std::ranges::transform(first_.method, first_.method.begin(), to_upper);
    first_.timeout = clamp_timeout(options_.timeout);
    if (options_.connect_timeout > 0) first_.connect_timeout = clamp_timeout(options_.connect_timeout);
    Headers& headers = first_.headers;
    if (options_.referer) headers.add("Referer", *options_.referer);
    if (options_.agent != "") headers.add("User-Agent", options_.agent.value_or("Wget/1.21.3"));
    headers.add("Accept", "*/*");
    headers.add("Accept-Encoding", "identity");
    if (options_.user)
      headers.add("Authorization",
                  basic_credentials(formatted("{}:{}", *options_.user, options_.password.value_or(""))));
    headers.add("Connection", "Keep-Alive");
    if (first_.body) headers.add("Content-Type", "application/x-www-form-urlencoded");
    else if (first_.method == "POST" || first_.method == "PUT" || first_.method == "PATCH") first_.body.emplace();
    for (std::string_view line : options_.headers) {
      if (line.empty()) continue;
      if (!contains(line, ':')) status_ = process_.fail("--header: Invalid header {}.", quoted(line));
      const std::string_view name = take_until(line, ':');
      headers.set(name, trim_space(line));
    }
  }

  bool check_url(std::string_view text, const ParsedUrl& parsed) {
    note_other_scheme(process_, parsed);
    if (!parsed) say(Talk::Brief, "{}: {}.\n", text, parsed.problem), note(kGeneral);
    return static_cast<bool>(parsed);
  }

  String path_for(std::string_view name) const { return join_path(options_.folder.value_or(""), name); }

  bool is_there_already(const String& path) {
    if (!options_.no_clobber || options_.document || !process_.files.stat(path)) return false;
    say(Talk::Verbose, "File {} already there; not retrieving.\n\n", quoted(path));
    return true;
  }

  void fetch(std::string_view text) {
    ParsedUrl parsed = parse_url(text);
    if (!check_url(text, parsed)) return;
    const String path = options_.document ? String(*options_.document) : path_for(name_from(parsed.url));
    if (is_there_already(path)) return;
    Transfer transfer(process_, first_, options_.cookies ? &jar_ : nullptr);
    transfer.request.url = std::move(parsed.url);
    const uint64_t offset = options_.resume && path != "-" ? size_of_file(process_, path) : 0;
    if (offset > 0) transfer.request.headers.set("Range", formatted("bytes={}-", offset));
    const Nanoseconds start = process_.now();
    if (reach(transfer) && accept(transfer, offset)) save(transfer, path, offset, process_.now() - start);
  }

  // Through redirects and retries, to the last response.
  bool reach(Transfer& transfer) {
    for (int64_t tries = 1;;) {
      send(transfer);
      if (std::optional<ParsedUrl> next = transfer.location()) {
        const std::string_view target = *transfer.response.headers.find("Location");
        say(Talk::Verbose, "Location: {} [following]\n", target);
        if (!check_url(target, *next)) return false;
        if (transfer.redirects >= options_.max_redirects) {
          say(Talk::Brief, "{} redirections exceeded.\n", options_.max_redirects);
          note(kServer);
          return false;
        }
        transfer.follow(std::move(next->url), transfer.redirects_to_get());
      } else if (!is_worth_retrying(transfer.response)) {
        return true;
      } else if (tries == options_.tries) {
        say(Talk::Verbose, "Giving up.\n\n");
        return true;
      } else {
        say(Talk::Verbose, "Retrying.\n\n");
        if (!net::pause_after(process_, transfer.response, std::min(tries++ * kSecond, options_.longest_retry_wait)))
          return true;
      }
    }
  }

  bool is_worth_retrying(const Response& response) const {
    if (response.failure == Failure::Connect) return options_.retry_connrefused;
    if (response.failed()) return response.failure == Failure::Timeout || response.failure == Failure::Other;
    for (std::string_view list = options_.retry_statuses.value_or(""); !list.empty();) {
      if (parse_integer(take_until(list, ',')) == response.status) return true;
    }
    return false;
  }

  void send(Transfer& transfer) {
    const Url& url = transfer.request.url;
    if (options_.spider) say(Talk::Verbose, "Spider mode enabled. Check if remote file exists.\n");
    say(Talk::Verbose, "--{}--  {}\n", stamp(), url.text());
    transfer.send();
    live_ = transfer.response.live;
    const Response& response = transfer.response;
    if (response.status != 0) {
      say(Talk::Verbose, "Connecting to {}:{}... connected.\nHTTP request sent, awaiting response... ", url.host,
          url.port);
      if (options_.server_response) show_head(response);
      else say(Talk::Verbose, "{} {}\n", response.status, response.reason);
    }
    if (response.failed()) say(Talk::Brief, "wget: {}\n", response.error);
  }

  void show_head(const Response& response) {
    say(Talk::Verbose, "\n");
    const String head = response.head();
    for (const std::string_view line : lines_in(head)) say(Talk::Quiet, "  {}\n", line);
  }

  // Whether there is a body to save.
  bool accept(const Transfer& transfer, uint64_t offset) {
    const Response& response = transfer.response;
    const String url = transfer.request.url.text();
    if (response.failed()) {
      note(response.failure == Failure::Tls ? kTls : kNetwork);
      return response.status / 100 == 2 && !response.body.empty();  // for -c to go on from
    }
    if (offset > 0 && response.status == 416) {
      say(Talk::Verbose, "\n    The file is already fully retrieved; nothing to do.\n\n");
      return false;
    }
    if (response.status == 401) {
      say(Talk::Brief, "\nUsername/Password Authentication Failed.\n");
      note(kLogin);
      return options_.content_on_error;
    }
    if (response.status / 100 != 2) {
      note(kServer);
      if (options_.talk == Talk::Brief) say(Talk::Brief, "{}:\n", url);
      if (options_.spider) say(Talk::Brief, "Remote file does not exist -- broken link!!!\n");
      else say(Talk::Brief, "{} ERROR {}: {}.\n", stamp(), response.status, response.reason);
      say(Talk::Verbose, "\n");
      return options_.content_on_error && !options_.spider;
    }
    if (!options_.spider) return true;
    say_length(response);
    if (options_.talk == Talk::Brief)
      say(Talk::Brief, "{} URL: {} {} {}\n", stamp(), url, response.status, response.reason);
    say(Talk::Verbose, "Remote file exists.\n\n");
    return false;
  }

  void say_length(const Response& response) {
    const std::optional<int64_t> length = parse_integer(response.headers.find("Content-Length").value_or(""));
    String text = length ? formatted("{}", *length) : "unspecified";
    if (length >= 1024) append_format(text, " ({})", rounded(static_cast<double>(*length)));
    if (std::optional<std::string_view> type = response.headers.find("Content-Type"))
      append_format(text, " [{}]", take_until(*type, ';'));
    say(Talk::Verbose, "Length: {}\n", text);
  }

  void save(const Transfer& transfer, String path, uint64_t offset, Nanoseconds time) {
    const Response& response = transfer.response;
    if (!options_.document && offset == 0) {
      const String suggested = options_.content_disposition ? suggested_name(response) : String();
      if (!suggested.empty()) path = path_for(suggested);
      else if (options_.trust_server_names) path = path_for(name_from(transfer.request.url));
      if (is_there_already(path)) return;
      if (options_.folder) process_.files.make_directories(*options_.folder);
      if (!options_.resume || size_of_file(process_, path) > 0) path = unused_name(process_, path);
    }
    // A server that knows no ranges sends the start again.
    Bytes body =
        response.status == 206 ? response.body : response.body.slice(std::min<uint64_t>(offset, response.body.size()));
    const uint64_t size = offset + body.size();
    if (options_.save_headers) body.prepend(Bytes(response.head()));
    say_length(response);
    say(Talk::Verbose, "Saving to: {}\n\n", quoted(path == "-" ? "STDOUT" : path));
    if (!write(path, body, Open::Append) || response.failed()) return;
    const String count = response.headers.find("Content-Length") ? formatted("{0}/{0}", size) : formatted("{}", size);
    const String rate =
        rounded(static_cast<double>(body.size()) * kSecond / static_cast<double>(std::max<Nanoseconds>(time, 1000)));
    if (options_.talk == Talk::Brief)
      say(Talk::Brief, "{} URL:{} [{}] -> \"{}\" [1]\n", stamp(), transfer.request.url.text(), count, path);
    say(Talk::Verbose, "{} ({} {}B/s) - {} [{}]\n\n", stamp(), rate.substr(0, rate.size() - 1), rate.back(),
        path == "-" ? "written to stdout" : quoted(path) + " saved", count);
  }

  Process& process_;
  const WgetOptions& options_;
  CookieJar jar_;
  Request first_;
  Status status_ = 0;
  bool live_ = false;  // the last response was
};

}  // namespace

Status run_wget(Process& process, Operands arguments) {
  LenientParser parser(kWget, kWgetDialect, process, arguments);
  WgetOptions options;
  Vector<std::string_view> urls;
  if (const std::optional<Status> status = parser.parse(options, urls)) return *status;
  if (urls.empty() && !options.input_file) {
    usage_error(process, "missing URL");
    return kGeneral;
  }
  if (const OptionValue log = options.log ? options.log : options.appended_log) {
    if (const Errno error = redirect_messages(process, *log, options.log ? Open::Truncate : Open::Append);
        failed(error)) {
      process.report(*log, error);
      return kGeneral;
    }
  }
  parser.warn_of_ignored(options.talk == Talk::Quiet);
  return Wget(process, options).run(urls);
}

}  // namespace fuelsh::net
