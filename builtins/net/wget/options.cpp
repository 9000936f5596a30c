#include "builtins/net/wget/options.h"

namespace fuelsh::net {
namespace {

using O = WgetOptions;

bool turn_off(O& options, Process& process, std::string_view letters) {
  for (const char letter : letters) {
    if (letter == 'v') options.talk = O::Talk::Brief;
    else if (letter == 'c') options.no_clobber = true;
    else if (!contains("dHp", letter))
      return usage_error(process, formatted("illegal option -- '-n{}'", letter)), false;
  }
  return true;
}

constexpr Option<O> kOptions[] = {
    {'O', "output-document", &O::document, "FILE", "put every body there; - is stdout"},
    {'P', "directory-prefix", &O::folder, "DIR", "save files there"},
    {'i', "input-file", &O::input_file, "FILE", "read URLs, one a line"},
    {'c', "continue", &O::resume, "fetch the rest of a file that is partly there"},
    {0, "no-clobber", &O::no_clobber, "skip a file that is there already"},
    {0, "content-disposition", &O::content_disposition, "prefer the name that the server suggests"},
    {0, "trust-server-names", &O::trust_server_names, "name the file after the last redirect"},
    {0, "content-on-error", &O::content_on_error, "save the body of an error too"},
    {0, "save-headers", &O::save_headers, "put the headers before the body"},
    {0, "spider", &O::spider, "only check that the URL is there"},
    {'q', "quiet", set_to<&O::talk, O::Talk::Quiet, O>, "print no messages"},
    {0, "no-verbose", set_to<&O::talk, O::Talk::Brief, O>, "print one line for each URL"},
    {'v', "verbose", set_to<&O::talk, O::Talk::Verbose, O>, "print each step (the default)"},
    {'n', "", turn_off, "LETTERS", "-nv is --no-verbose, and -nc is --no-clobber"},
    {'S', "server-response", &O::server_response, "show the response's headers"},
    {'o', "output-file", &O::log, "FILE", "send messages there"},
    {'a', "append-output", &O::appended_log, "FILE", "add messages to it"},
    {0, "header", &O::headers, "LINE", "send 'Name: value'"},
    {'U', "user-agent", &O::agent, "NAME", "set User-Agent"},
    {0, "referer", &O::referer, "URL", "set Referer"},
    {0, "user", &O::user, "USER", "log in with Basic authentication"},
    {0, "password", &O::password, "PASSWORD", "its password"},
    {0, "http-user", &O::user, "USER", "as --user"},
    {0, "http-password", &O::password, "PASSWORD", "as --password"},
    {0, "post-data", &O::post_data, "DATA", "post this"},
    {0, "post-file", &O::post_file, "FILE", "post this file"},
    {0, "method", &O::method, "METHOD", "send this method"},
    {0, "body-data", &O::body_data, "DATA", "with this body"},
    {0, "body-file", &O::body_file, "FILE", "or with this file"},
    {0, "cookies", &O::cookies, "keep cookies (the default; --no-cookies does not)"},
    {0, "load-cookies", &O::load_cookies, "FILE", "start with these cookies"},
    {0, "save-cookies", &O::save_cookies, "FILE", "save the cookies afterwards"},
    {0, "keep-session-cookies", &O::keep_session_cookies, "also those with no expiry"},
    {0, "max-redirect", set_count<&O::max_redirects, O>, "N", "follow at most N redirects (20)"},
    {'T', "timeout", set_seconds<&O::timeout, O>, "SECONDS", "give up a request after this long (1 to 600)"},
    {0, "read-timeout", set_seconds<&O::timeout, O>, "SECONDS", "the same"},
    {0, "connect-timeout", set_seconds<&O::connect_timeout, O>, "SECONDS", "the same, for connecting"},
    {'t', "tries", set_count<&O::tries, O>, "N", "try N times when a connection breaks (20); 0 is no limit"},
    {0, "retry-connrefused", &O::retry_connrefused, "also when it is refused"},
    {0, "retry-on-http-error", &O::retry_statuses, "LIST", "also for these statuses"},
    {0, "waitretry", set_seconds<&O::longest_retry_wait, O>, "SECONDS", "the longest wait between tries (10)"},
    {'w', "wait", set_seconds<&O::wait, O>, "SECONDS", "wait between URLs"},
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

constinit const Utility kWget =
    raw_utility<net::run_wget>("wget", "URL...", "download files from what --allow-net lists",
                               {.compatible = "GNU Wget 1.21.3", .usage_status = 2}, option_table<net::kOptions>());

}  // namespace fuelsh
