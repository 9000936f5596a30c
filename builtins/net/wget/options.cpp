#include "builtins/net/wget/options.h"

namespace fuelsh::net {
namespace {

bool turn_off(WgetOptions& options, Process& process, std::string_view letters) {
  for (const char letter : letters) {
    if (letter == 'v') options.talk = WgetOptions::Talk::Brief;
    else if (letter == 'c') options.no_clobber = true;
    else if (!contains("dHp", letter)) {
      usage_error(process, formatted("illegal option -- '-n{}'", letter));
      return false;
    }
  }
  return true;
}

constexpr Option<WgetOptions> kWgetOptionRows[] = {
    {'O', "output-document", &WgetOptions::document, "FILE", "put every body there; - is stdout"},
    {'P', "directory-prefix", &WgetOptions::folder, "DIR", "save files there"},
    {'i', "input-file", &WgetOptions::input_file, "FILE", "read URLs, one a line"},
    {'c', "continue", &WgetOptions::resume, "fetch the rest of a file that is partly there"},
    {0, "no-clobber", &WgetOptions::no_clobber, "skip a file that is there already"},
    {0, "content-disposition", &WgetOptions::content_disposition, "prefer the name that the server suggests"},
    {0, "trust-server-names", &WgetOptions::trust_server_names, "name the file after the last redirect"},
    {0, "content-on-error", &WgetOptions::content_on_error, "save the body of an error too"},
    {0, "save-headers", &WgetOptions::save_headers, "put the headers before the body"},
    {0, "spider", &WgetOptions::spider, "only check that the URL is there"},
    {'q', "quiet", set_to<&WgetOptions::talk, WgetOptions::Talk::Quiet, WgetOptions>, "print no messages"},
    {0, "no-verbose", set_to<&WgetOptions::talk, WgetOptions::Talk::Brief, WgetOptions>, "print one line for each URL"},
    {'v', "verbose", set_to<&WgetOptions::talk, WgetOptions::Talk::Verbose, WgetOptions>,
     "print each step (the default)"},
    {'n', "", turn_off, "LETTERS", "-nv is --no-verbose, and -nc is --no-clobber"},
    {'S', "server-response", &WgetOptions::server_response, "show the response's headers"},
    {'o', "output-file", &WgetOptions::log, "FILE", "send messages there"},
    {'a', "append-output", &WgetOptions::appended_log, "FILE", "add messages to it"},
    {0, "header", &WgetOptions::headers, "LINE", "send 'Name: value'"},
    {'U', "user-agent", &WgetOptions::agent, "NAME", "set User-Agent"},
    {0, "referer", &WgetOptions::referer, "URL", "set Referer"},
    {0, "user", &WgetOptions::user, "USER", "log in with Basic authentication"},
    {0, "password", &WgetOptions::password, "PASSWORD", "its password"},
    {0, "http-user", &WgetOptions::user, "USER", "as --user"},
    {0, "http-password", &WgetOptions::password, "PASSWORD", "as --password"},
    {0, "post-data", &WgetOptions::post_data, "DATA", "post this"},
    {0, "post-file", &WgetOptions::post_file, "FILE", "post this file"},
    {0, "method", &WgetOptions::method, "METHOD", "send this method"},
    {0, "body-data", &WgetOptions::body_data, "DATA", "with this body"},
    {0, "body-file", &WgetOptions::body_file, "FILE", "or with this file"},
    {0, "cookies", &WgetOptions::cookies, "keep cookies (the default; --no-cookies does not)"},
    {0, "load-cookies", &WgetOptions::load_cookies, "FILE", "start with these cookies"},
    {0, "save-cookies", &WgetOptions::save_cookies, "FILE", "save the cookies afterwards"},
    {0, "keep-session-cookies", &WgetOptions::keep_session_cookies, "also those with no expiry"},
    {0, "max-redirect", set_count<&WgetOptions::max_redirects, WgetOptions>, "N", "follow at most N redirects (20)"},
    {'T', "timeout", set_seconds<&WgetOptions::timeout, WgetOptions>, "SECONDS",
     "give up a request after this long (1 to 600)"},
    {0, "read-timeout", set_seconds<&WgetOptions::timeout, WgetOptions>, "SECONDS", "the same"},
    {0, "connect-timeout", set_seconds<&WgetOptions::connect_timeout, WgetOptions>, "SECONDS",
     "the same, for connecting"},
    {'t', "tries", set_count<&WgetOptions::tries, WgetOptions>, "N",
     "try N times when a connection breaks (20); 0 is no limit"},
    {0, "retry-connrefused", &WgetOptions::retry_connrefused, "also when it is refused"},
    {0, "retry-on-http-error", &WgetOptions::retry_statuses, "LIST", "also for these statuses"},
    {0, "waitretry", set_seconds<&WgetOptions::longest_retry_wait, WgetOptions>, "SECONDS",
     "the longest wait between tries (10)"},
    {'w', "wait", set_seconds<&WgetOptions::wait, WgetOptions>, "SECONDS", "wait between URLs"},
    {0, "auth-no-challenge", kNoEffect},
    {0, "no-config", kNoEffect},
    {0, "no-directories", kNoEffect},
    {0, "no-hsts", kNoEffect},
    {0, "no-netrc", kNoEffect},
    {0, "no-proxy", kNoEffect},
    {0, "progress", kNoEffect, "TYPE"},
    {0, "show-progress", kNoEffect},
};

}  // namespace

const Dialect kWgetDialect = {
    "ABDIQRXel",
    " accept accept-regex base bind-address ca-certificate ca-directory certificate certificate-type ciphers "
    "compression"
    " config crl-file cut-dirs default-page dns-timeout domains exclude-directories exclude-domains execute follow-tags"
    " ftp-password ftp-user hsts-file ignore-tags include-directories level limit-rate local-encoding pinnedpubkey"
    " prefer-family private-key private-key-type proxy-password proxy-user quota regex-type reject reject-regex"
    " rejected-log remote-encoding report-speed secure-protocol start-pos use-askpass warc-dedup warc-file warc-header"
    " warc-max-size warc-tempdir "};

}  // namespace fuelsh::net

namespace fuelsh {

constinit const Utility kWget = raw_utility<net::run_wget>(
    "wget", "URL...", "download files from what --allow-net lists",
    {.compatible = "GNU Wget 1.21.3", .usage_status = 2}, option_table<net::kWgetOptionRows>());

}  // namespace fuelsh
