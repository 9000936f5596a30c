#include "builtins/net/curl/options.h"

#include "builtins/support/sizes.h"
#include "runtime/net/url.h"

namespace fuelsh::net {
namespace {

using O = CurlOptions;
using Kind = CurlField::Kind;

template <Kind K>
bool add_field(O& options, Process& /*process*/, std::string_view text) {
  (K >= Kind::Form ? options.form : options.data).push_back({K, text});
  return true;
}

template <bool Named>
bool add_output(O& options, Process& /*process*/, std::string_view path) {
  options.outputs.push_back(Named ? OptionValue(path) : std::nullopt);
  return true;
}

bool set_max_filesize(O& options, Process& process, std::string_view text) {
  const std::optional<uint64_t> size = parse_size(text);
  if (!size) {
    usage_error(process, formatted("'{}' is not a size", text));
    return false;
  }
  options.max_filesize = *size == 0 ? UINT64_MAX : *size;
  return true;
}

// Of a list such as =https or -all,+https, all that matters here is whether plain http is left.
template <bool O::* HttpsOnly>
bool set_protocols(O& options, Process& /*process*/, std::string_view list) {
  while (!list.empty()) {
    std::string_view item = take_until(list, ',');
    const char sign = !item.empty() && contains("+-=", item[0]) ? item[0] : '+';
    if (item.starts_with(sign)) item.remove_prefix(1);
    if (item == "http" || item == "all") options.*HttpsOnly = sign == '-';
    else if (sign == '=') options.*HttpsOnly = true;
  }
  return true;
}

bool follow_untrusting(O& options, Process& process, std::string_view /*value*/) {
  note_ignored(process, "the trust in --location-trusted");
  return options.follow = true;
}

bool end_group(O& /*options*/, Process& /*process*/, std::string_view /*value*/) { return true; }

constexpr Option<O> kOptions[] = {
    {0, "url", &O::urls, "URL", "one more URL"},
    {'X', "request", &O::method, "METHOD", "send this method"},
    {'I', "head", &O::head, "ask for the headers alone, and show them"},
    {'G', "get", &O::get, "put the data in the query"},
    {'H', "header", &O::headers, "LINE", "add 'Name: value', drop 'Name:', or read @FILE"},
    {'A', "user-agent", &O::agent, "NAME", "set User-Agent"},
    {'e', "referer", &O::referer, "URL", "set Referer; ;auto updates it at each redirect"},
    {'u', "user", &O::user, "USER:PASSWORD", "log in with Basic authentication"},
    {0, "oauth2-bearer", &O::bearer, "TOKEN", "log in with a bearer token"},
    {'b', "cookie", &O::cookies, "TEXT", "send NAME=VALUE, or the cookies in a file"},
    {'c', "cookie-jar", &O::cookie_jar, "FILE", "save the cookies afterwards"},
    {'j', "junk-session-cookies", &O::junk_session_cookies, "load only cookies that have an expiry"},
    {'r', "range", &O::range, "RANGE", "ask for these bytes"},
    {'C', "continue-at", &O::resume, "OFFSET", "add to the output from there; - is its size"},
    {'z', "time-cond", &O::time_condition, "DATE", "fetch only what is newer than a date or a file"},
    {'d', "data", add_field<Kind::Text>, "DATA", "post this, or @FILE without its line breaks"},
    {0, "data-ascii", add_field<Kind::Text>, "DATA", "the same"},
    {0, "data-binary", add_field<Kind::Binary>, "DATA", "post this, or @FILE as it is"},
    {0, "data-raw", add_field<Kind::Raw>, "DATA", "post this, even if it starts with @"},
    {0, "data-urlencode", add_field<Kind::Encoded>, "DATA", "post [NAME=]TEXT or [NAME]@FILE, encoded"},
    {0, "json", add_field<Kind::Json>, "DATA", "post this, or @FILE, as JSON"},
    {0, "url-query", &O::queries, "DATA", "add to the query, encoded"},
    {'F', "form", add_field<Kind::Form>, "NAME=VALUE", "add a part: text, @FILE as an upload or <FILE as text"},
    {0, "form-string", add_field<Kind::FormString>, "NAME=TEXT", "add a part, word for word"},
    {'T', "upload-file", &O::uploads, "FILE", "put this file"},
    {'L', "location", &O::follow, "follow redirects"},
    {0, "location-trusted", follow_untrusting, "the same: credentials still stay with their origin"},
    {0, "max-redirs", set_count<&O::max_redirects, O>, "N", "follow at most N (50)"},
    {0, "post301", &O::post301, "keep a POST after a 301"},
    {0, "post302", &O::post302, "keep a POST after a 302"},
    {0, "post303", &O::post303, "keep a POST after a 303"},
    {0, "proto", set_protocols<&O::https_only>, "LIST", "=https refuses plain http"},
    {0, "proto-redir", set_protocols<&O::https_only_redirects>, "LIST", "the same, for redirects"},
    {0, "proto-default", &O::default_scheme, "SCHEME", "for a URL that has none"},
    {'g', "globoff", &O::globoff, "take {} and [] in a URL as they are"},
    {'o', "output", add_output<true>, "FILE", "save the next URL's body there"},
    {'O', "remote-name", add_output<false>, "save it under the URL's last name"},
    {0, "remote-name-all", &O::remote_name_all, "do that for every URL"},
    {'J', "remote-header-name", &O::remote_header_name, "prefer the name that the server suggests"},
    {0, "output-dir", &O::output_dir, "DIR", "save files there"},
    {0, "create-dirs", &O::create_dirs, "make the folders that a saved file needs"},
    {0, "no-clobber", &O::no_clobber, "number a saved file rather than replace one"},
    {0, "remove-on-error", &O::remove_on_error, "leave no file after a failure"},
    {0, "compressed", &O::compressed, "ask for gzip, and unpack it"},
    {'i', "include", &O::include, "put the headers before the body"},
    {'D', "dump-header", &O::dump_header, "FILE", "save the headers"},
    {'w', "write-out", &O::write_out, "FORMAT", "print %{http_code} and the like afterwards"},
    {'f', "fail", &O::fail, "exit with 22, and no body, for a status from 400"},
    {0, "fail-with-body", &O::fail_with_body, "the same, with the body"},
    {0, "fail-early", &O::fail_early, "stop at the first URL that fails"},
    {'s', "silent", &O::silent, "print no messages"},
    {'S', "show-error", &O::show_error, "but do print errors"},
    {'v', "verbose", &O::verbose, "show the headers of both sides on stderr"},
    {0, "stderr", &O::error_file, "FILE", "send messages there"},
    {'m', "max-time", set_seconds<&O::max_time, O>, "SECONDS", "give up after this long (1 to 600)"},
    {0, "connect-timeout", set_seconds<&O::connect_timeout, O>, "SECONDS", "the same, for connecting"},
    {0, "max-filesize", set_max_filesize, "SIZE", "refuse a larger body"},
    {0, "retry", set_count<&O::retries, O>, "N", "try again after a time-out or a busy server"},
    {0, "retry-delay", set_seconds<&O::retry_delay, O>, "SECONDS", "wait this long, not twice as long each time"},
    {0, "retry-max-time", set_seconds<&O::retry_max_time, O>, "SECONDS", "start no try after this long"},
    {0, "retry-connrefused", &O::retry_connrefused, "also after a refused connection"},
    {0, "retry-all-errors", &O::retry_all_errors, "also after any other failure"},
    {':', "next", end_group, "start again, with other options and URLs"},
    {0, "basic", kNoEffect},
    {'q', "disable", kNoEffect},
    {'N', "no-buffer", kNoEffect},
    {0, "no-keepalive", kNoEffect},
    {0, "no-progress-meter", kNoEffect},
    {0, "noproxy", kNoEffect, "HOSTS"},
    {0, "progress-bar", kNoEffect},
    {'Z', "parallel", kNoEffect},
    {0, "tlsv1.2", kNoEffect},
    // To ignore one of these would send the secret as it is.
    {0, "anyauth", kLacking},
    {0, "aws-sigv4", kLacking, "PROVIDER"},
    {0, "digest", kLacking},
    {0, "negotiate", kLacking},
    {0, "ntlm", kLacking},
};

}  // namespace

const Dialect kCurlDialect = {
    "EKPQUYtxy",
    " abstract-unix-socket alt-svc cacert capath cert cert-type ciphers config connect-to create-file-mode crlfile "
    "curves"
    " delegation dns-interface dns-ipv4-addr dns-ipv6-addr dns-servers doh-url ech egd-file engine etag-compare "
    "etag-save"
    " expect100-timeout ftp-account ftp-alternative-to-user ftp-method ftp-port ftp-ssl-ccc-mode"
    " happy-eyeballs-timeout-ms haproxy-clientip hostpubmd5 hostpubsha256 hsts interface ip-tos ipfs-gateway"
    " keepalive-cnt keepalive-time key key-type krb libcurl limit-rate local-port login-options mail-auth mail-from"
    " mail-rcpt netrc-file parallel-max pass pinnedpubkey preproxy proxy proxy-cacert proxy-capath proxy-cert"
    " proxy-cert-type proxy-ciphers proxy-crlfile proxy-header proxy-key proxy-key-type proxy-pass proxy-pinnedpubkey"
    " proxy-service-name proxy-tls13-ciphers proxy-tlsauthtype proxy-tlspassword proxy-tlsuser proxy-user proxy1.0"
    " pubkey quote random-file rate request-target resolve sasl-authzid service-name socks4 socks4a socks5"
    " socks5-gssapi-service socks5-hostname speed-limit speed-time telnet-option tftp-blksize tls-max tls13-ciphers"
    " tlsauthtype tlspassword tlsuser trace trace-ascii trace-config unix-socket variable vlan-priority ",
    "next"};

}  // namespace fuelsh::net

namespace fuelsh {

constinit const Utility kCurl =
    raw_utility<net::run_curl>("curl", "URL...", "send HTTP requests to what --allow-net lists",
                               {.compatible = "curl 7.88.1", .usage_status = 2}, option_table<net::kOptions>());

}  // namespace fuelsh
