#include "builtins/net/curl/write_out.h"

#include <algorithm>

#include "builtins/jq/json_printer.h"

namespace fuelsh::net {
namespace {

using jq::Json;

// Only the total is measured.
constexpr std::string_view kPhases[] = {"time_appconnect",  "time_connect",  "time_namelookup",
                                        "time_pretransfer", "time_redirect", "time_starttransfer"};

Json text_or_null(std::string_view text) { return text.empty() ? Json() : Json::from_bytes(text); }

Json seconds(Nanoseconds time) {
  return Json::literal(static_cast<double>(time) / kSecond,
                       formatted("{}.{:06}", time / kSecond, time % kSecond / 1000));
}

Json variables_of(const CurlSummary& summary, const Transfer& transfer) {
  const Request& request = transfer.sent;
  const Response& response = transfer.response;
  const std::optional<ParsedUrl> location = transfer.location();
  const size_t uploaded = request.body && response.status != 0 ? request.body->size() : 0;
  const auto count = [](auto number) { return Json::count(static_cast<size_t>(number)); };
  const auto speed = [&](uint64_t bytes) {
    return count(static_cast<double>(bytes) * kSecond / static_cast<double>(std::max<Nanoseconds>(summary.time, 1000)));
  };
  Json all = Json::object();
  all.set("content_type", text_or_null(response.headers.find("Content-Type").value_or("")));
  all.set("errormsg", text_or_null(summary.error.message));
  all.set("exitcode", count(summary.error.status));
  all.set("filename_effective", text_or_null(summary.filename));
  all.set("http_code", count(response.status));
  all.set("http_connect", count(0));
  all.set("http_version", text_or_null(response.status == 0        ? "0"
                                       : response.version == "1.0" ? "1"
                                                                   : response.version));
  all.set("method", text_or_null(request.method));
  all.set("num_connects", count(summary.connections));
  all.set("num_headers", count(response.headers.size()));
  all.set("num_redirects", count(transfer.redirects));
  all.set("redirect_url", text_or_null(location && *location ? location->url.text() : ""));
  all.set("referer", text_or_null(request.headers.find("Referer").value_or("")));
  all.set("remote_ip", Json::from_bytes(response.address));
  all.set("remote_port", count(response.status != 0 || !response.address.empty() ? request.url.port : 0));
  all.set("response_code", count(response.status));
  all.set("scheme", text_or_null(response.status == 0 ? "" : request.url.secure ? "HTTPS" : "HTTP"));
  all.set("size_download", count(summary.downloaded));
  all.set("size_header", count(summary.header_bytes));
  all.set("size_request", count(summary.request_bytes));
  all.set("size_upload", count(uploaded));
  all.set("speed_download", speed(summary.downloaded));
  all.set("speed_upload", speed(uploaded));
  all.set("ssl_verify_result", count(response.failure == Failure::Tls));
  all.set("time_total", seconds(summary.time));
  all.set("url", text_or_null(summary.url));
  all.set("url_effective", text_or_null(request.url.host.empty() ? summary.url : request.url.text()));
  all.set("urlnum", count(summary.number));
  return all;
}

String headers_as_json(const Headers& headers) {
  Json grouped = Json::object();
  for (const auto& [name, value] : headers) {
    Json& values = grouped.edit(Json::from_bytes(lower_case(name)));
    if (values.is_null()) values = Json::array();
    values.push(Json::from_bytes(value));
  }
  String text = "{";
  for (const auto& [name, values] : grouped.members())
    append_format(text, "{}{}:{}", text.size() > 1 ? ",\n" : "", jq::to_json(name), jq::to_json(values));
  return text + "\n}";
}

class WriteOut {
 public:
  WriteOut(Process& process, const CurlSummary& summary, const Transfer& transfer)
      : process_(process),
        summary_(summary),
        headers_(transfer.response.headers),
        variables_(variables_of(summary, transfer)) {}

  void print(std::string_view format) {
    while (!format.empty()) {
      charge(price::kItem);
      const bool header = format.starts_with("%header{");
      if (header || format.starts_with("%{")) {
        take_until(format, '{');
        const std::string_view name = take_until(format, '}');
        if (header) text_ += headers_.find(name).value_or("");
        else if (name == "onerror" && !summary_.error) break;
        else put_variable(name);
        flush();
        continue;
      }
      const size_t escape = format[0] == '\\' && format.size() > 1 ? std::string_view("nrt").find(format[1]) : kNowhere;
      text_ += escape != kNowhere ? "\n\r\t"[escape] : format[0];
      format.remove_prefix(escape != kNowhere || format.starts_with("%%") ? 2 : 1);
    }
    flush();
  }

 private:
  void flush() {
    if (to_stderr_) process_.write_error(text_);
    else process_.out().write(text_);
    text_.clear();
  }

  void put_variable(std::string_view name) {
    const Json* const value = variables_.find(Json::from_bytes(name));
    if (name == "stdout" || name == "stderr") {
      flush();
      to_stderr_ = name == "stderr";
    } else if (name == "json") {
      text_ += jq::to_json(variables_);
    } else if (name == "header_json") {
      text_ += headers_as_json(headers_);
    } else if (name == "http_code" || name == "response_code" || name == "http_connect") {
      append_format(text_, "{:03}", static_cast<int>(value->number()));
    } else if (value != nullptr) {
      if (!value->is_null()) text_ += value->is_string() ? String(value->text()) : jq::to_json(*value);
    } else if (name != "onerror") {
      note_ignored(process_, formatted("-w's %{{{}}}", name));
      if (std::ranges::count(kPhases, name) > 0) text_ += "0.000000";
      else process_.warn("unknown --write-out variable: '{}'", name);
    }
  }

  Process& process_;
  const CurlSummary& summary_;
  const Headers& headers_;
  const Json variables_;
  String text_;
  bool to_stderr_ = false;
};

}  // namespace

void write_out(Process& process, std::string_view format, const CurlSummary& summary, const Transfer& transfer) {
  WriteOut(process, summary, transfer).print(format);
}

}  // namespace fuelsh::net
