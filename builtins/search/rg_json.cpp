#include "builtins/search/rg_json.h"

#include "builtins/jq/json_printer.h"
#include "runtime/base/base64.h"

namespace fuelsh {
namespace {

// What is not UTF-8 goes in base 64.
String text_or_bytes(std::string_view text) {
  charge(4 * price::kAllocation + current_meter->fuel_for(text.size(), price::kByteLoop));
  if (is_valid_utf8(text)) return formatted(R"({{"text":{}}})", jq::to_json(jq::Json(text)));
  String digits(base64_size(text.size()), '=');
  encode_base64(text, digits.data());
  return formatted(R"({{"bytes":"{}"}})", digits);
}

}  // namespace

void RgJsonWriter::write(std::string_view message) {
  charge(16 * price::kItem);
  out_.line(message);
  file_.bytes_printed += message.size() + 1;
}

void RgJsonWriter::line(std::string_view path, const FoundLine& line, std::string_view text,
                        std::span<const RegexSpan> matches) {
  if (path_.empty()) {
    path_ = text_or_bytes(path);
    write(formatted(R"({{"type":"begin","data":{{"path":{}}}}})", path_));
  }
  String message =
      formatted(R"({{"type":"{}","data":{{"path":{},"lines":{},"line_number":{},"absolute_offset":{},"submatches":[)",
                line.selected ? "match" : "context", path_, text_or_bytes(text),
                options_.numbered ? Decimal(line.number).view() : std::string_view("null"), line.offset);
  for (const RegexSpan& match : matches) {
    append_format(message, R"({}{{"match":{},"start":{},"end":{}}})", &match == matches.data() ? "" : ",",
                  text_or_bytes(match.of(text)), match.begin, match.end);
  }
  write(message += "]}}");
  if (!line.selected) return;
  file_.lines += 1 + static_cast<uint64_t>(count_occurrences(line.text, options_.delimiter));
  file_.matches += matches.size();
}

// The times are zero, so that runs repeat.
void RgJsonWriter::end_file(uint64_t bytes_searched, size_t nul_offset) {
  if (path_.empty()) return;
  const Tally file = file_;
  write(formatted(R"({{"type":"end","data":{{"path":{},"binary_offset":{},"stats":{{)"
                  R"("elapsed":{{"secs":0,"nanos":0,"human":"0.000000s"}},"searches":1,"searches_with_match":1,)"
                  R"("bytes_searched":{},"bytes_printed":{},"matched_lines":{},"matches":{}}}}}}})",
                  path_, nul_offset == kNowhere ? String("null") : formatted("{}", nul_offset), bytes_searched,
                  file.bytes_printed, file.lines, file.matches));
  total_ = {total_.files + 1, total_.bytes_searched + bytes_searched, total_.bytes_printed + file.bytes_printed,
            total_.lines + file.lines, total_.matches + file.matches};
  path_.clear();
  file_ = {};
}

void RgJsonWriter::summary() {
  write(
      formatted(R"({{"data":{{"elapsed_total":{0},"stats":{{"bytes_printed":{1},"bytes_searched":{2},"elapsed":{0},)"
                R"("matched_lines":{3},"matches":{4},"searches":{5},"searches_with_match":{5}}}}},"type":"summary"}})",
                R"({"human":"0.000000s","nanos":0,"secs":0})", total_.bytes_printed, total_.bytes_searched,
                total_.lines, total_.matches, total_.files));
}

}  // namespace fuelsh
