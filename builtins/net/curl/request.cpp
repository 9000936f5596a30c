#include "builtins/net/curl/request.h"

#include <algorithm>

#include "builtins/net/files.h"
#include "builtins/net/multipart.h"
#include "builtins/net/transfer.h"
#include "builtins/support/calendar.h"

namespace fuelsh::net {
namespace {

using Kind = CurlField::Kind;

// A word of -F ends at a semicolon, unless it is in double quotes.
String take_form_word(std::string_view& text) {
  charge_bytes(text.size(), price::kByteLoop);
  String word;
  for (size_t at = 1; text.starts_with('"') && at < text.size(); ++at) {
    if (text[at] == '"') {
      text.remove_prefix(at);
      take_until(text, ';');
      return word;
    }
    if (text[at] == '\\' && at + 1 < text.size() && contains("\\\"", text[at + 1])) ++at;
    word += text[at];
  }
  return String(trim_space(take_until(text, ';')));
}

class Describer {
 public:
  Describer(Process& process, const CurlOptions& options, Request& request)
      : process_(process), options_(options), request_(request) {}

  CurlError describe() {
    const bool posts = !options_.data.empty() && !options_.get;
    const bool form = !options_.form.empty();
    const bool upload = !options_.uploads.empty();
    if (posts + form + upload + options_.head > 1) return {2, "only one of -d, -F, -T and -I can be given"};
    request_.method = options_.head ? "HEAD" : upload ? "PUT" : posts || form ? "POST" : "GET";
    request_.timeout = clamp_timeout(options_.max_time);
    if (options_.connect_timeout > 0) request_.connect_timeout = clamp_timeout(options_.connect_timeout);
    request_.largest_body = options_.max_filesize;
    add_implied_headers();
    add_given_headers();
    add_data();
    if (form) add_form();
    for (const std::string_view text : options_.queries)
      add_query(text.starts_with('+') ? String(text.substr(1)) : encoded(text));
    return std::move(error_);
  }

 private:
  Bytes read(std::string_view path) { return read_input(process_, path, error_); }

  void add_implied_headers() {
    Headers& headers = request_.headers;
    if (options_.bearer) headers.add("Authorization", formatted("Bearer {}", *options_.bearer));
    else if (options_.user) headers.add("Authorization", basic_credentials(*options_.user));
    if (const OptionValue range = options_.range)
      headers.add("Range", formatted("bytes={}{}", *range, contains(*range, '-') ? "" : "-"));
    if (options_.agent != "") headers.add("User-Agent", options_.agent.value_or("curl/7.88.1"));
    headers.add("Accept", "*/*");
    if (options_.compressed) headers.add("Accept-Encoding", "gzip");
    std::string_view referer = options_.referer.value_or("");
    if (!(referer = referer.substr(0, referer.find(";auto"))).empty()) headers.add("Referer", referer);
    String cookies;
    for (const std::string_view cookie : options_.cookies) {
      if (contains(cookie, '=')) cookies.append(cookies.empty() ? "" : ";").append(cookie);
    }
    if (!cookies.empty()) headers.add("Cookie", cookies);
    if (options_.time_condition) add_time_condition(*options_.time_condition);
  }

  void add_time_condition(std::string_view text) {
    const bool older = text.starts_with('-');
    if (older || text.starts_with('+')) text.remove_prefix(1);
    const Result<Stat> file = process_.files.stat(text);
    const std::optional<Moment> time =
        file ? Moment::at(file->modified) : parse_date(process_, text, Moment::at(process_.now()), Zone::Utc);
    if (!time) return;  // a file that has not been fetched yet
    request_.headers.add(older ? "If-Unmodified-Since" : "If-Modified-Since",
                         format_time(process_, "%a, %d %b %Y %T GMT", *time, Zone::Utc));
  }

  // One that is named takes the place of curl's own, even if it has no value and so is not sent.
  void add_given_header(std::string_view line) {
    const bool empty = !contains(line, ':') && line.ends_with(';');
    if (!contains(line, ':') && !empty) return;
    const std::string_view name = take_until(line, empty ? ';' : ':');
    if (!named_.find(name)) request_.headers.remove(name);
    named_.add(name, {});
    if (empty || !trim_space(line).empty()) request_.headers.add(name, trim_space(line));
  }

  void add_given_headers() {
    for (const std::string_view text : options_.headers) {
      if (!text.starts_with('@')) {
        add_given_header(text);
        continue;
      }
      const Bytes file = read(text.substr(1));
      for (const std::string_view line : lines_in(file)) add_given_header(line);
    }
  }

  void add_unless_named(std::string_view name, std::string_view value) {
    if (named_.find(name)) return;
    request_.headers.remove(name);
    request_.headers.add(name, value);
  }

  String encoded(std::string_view text) {
    const size_t mark = contains(text, '=') ? text.find('=') : text.find('@');
    if (mark == kNowhere) return form_encoded(text);
    const std::string_view rest = text.substr(mark + 1);
    const String value = text[mark] == '@' ? form_encoded(read(rest)) : form_encoded(rest);
    return mark == 0 ? value : formatted("{}={}", text.substr(0, mark), value);
  }

  Bytes data_of(const CurlField& field) {
    if (field.kind == Kind::Encoded) return Bytes(encoded(field.text));
    if (field.kind == Kind::Raw || !field.text.starts_with('@')) return Bytes::borrow(field.text);
    Bytes file = read(field.text.substr(1));
    return field.kind == Kind::Text ? without_line_breaks(file) : file;
  }

  void add_query(std::string_view text) {
    if (!text.empty()) request_.url.query.append(request_.url.query.empty() ? "" : "&").append(text);
  }

  void add_data() {
    if (options_.data.empty()) return;
    Bytes body;
    bool json = false;
    for (const CurlField& field : options_.data) {
      Bytes piece = data_of(field);
      charge_bytes(piece.size(), price::kCopy);
      json = json || field.kind == Kind::Json;
      if (!body.empty() && field.kind != Kind::Json) body.append("&");
      if (body.empty()) body = std::move(piece);
      else body.append(piece);
    }
    if (json) add_unless_named("Content-Type", "application/json"), add_unless_named("Accept", "application/json");
    if (options_.get) return add_query(body);
    if (!named_.find("Content-Length")) request_.headers.add("Content-Length", formatted("{}", body.size()));
    if (!json) add_unless_named("Content-Type", "application/x-www-form-urlencoded");
    request_.body = std::move(body);
  }

  Part part_of(const CurlField& field) {
    std::string_view text = field.text;
    if (!contains(text, '=')) error_ = {2, formatted("option -F: '{}' is not NAME=VALUE", text)};
    Part part{String(take_until(text, '='))};
    if (field.kind == Kind::FormString) {
      part.content = Bytes::borrow(text);
      return part;
    }
    const bool upload = text.starts_with('@');
    const bool from_file = upload || text.starts_with('<');
    text.remove_prefix(from_file ? 1 : 0);
    const String word = take_form_word(text);
    part.content = from_file ? read(word) : Bytes(word);
    if (upload) part.filename = base_name(word);
    while (!(text = trim_space(text)).empty()) {
      if (text.starts_with("filename=")) {
        take_until(text, '=');
        part.filename = take_form_word(text);
        continue;
      }
      const std::string_view setting = take_until(text, ';');
      const bool lacking = setting.starts_with("headers=") || setting.starts_with("encoder=");
      if (setting.starts_with("type=")) part.type = setting.substr(5);
      else if (!part.type.empty() && !lacking) part.type.append(";").append(setting);
      else if (lacking) note_ignored(process_, formatted("-F's ;{}", setting.substr(0, 8)));
      else if (!options_.silent) process_.write_error(formatted("Warning: skip unknown form field: {}\n", setting));
    }
    if (part.type.empty() && part.filename) part.type = media_type_of(*part.filename);
    if (part.type.empty() && upload) part.type = media_type_of(word);
    if (part.type.empty() && upload) part.type = "application/octet-stream";
    return part;
  }

  void add_form() {
    Vector<Part> parts;
    for (const CurlField& field : options_.form) parts.push_back(part_of(field));
    set_multipart_body(process_, request_, parts);
  }

  Process& process_;
  const CurlOptions& options_;
  Request& request_;
  Headers named_;  // by -H
  CurlError error_;
};

}  // namespace

CurlError describe_request(Process& process, const CurlOptions& options, Request& request) {
  return Describer(process, options, request).describe();
}

Bytes read_input(Process& process, std::string_view path, CurlError& error) {
  Result<Bytes> bytes = read_whole(process, path);
  if (!bytes && !error) error = {26, formatted("Failed to read {}: {}", path, describe(bytes.error()))};
  return std::move(*bytes);
}

Bytes without_line_breaks(std::string_view text) {
  charge_bytes(text.size(), price::kByteLoop);
  String joined(text);
  std::erase_if(joined, [](char c) { return c == '\r' || c == '\n'; });
  return Bytes(joined);
}

}  // namespace fuelsh::net
