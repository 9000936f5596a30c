// Searching one input for rg, and writing what it finds.
#pragma once

#include "builtins/search/rg_json.h"
#include "builtins/search/rg_statistics.h"

namespace fuelsh {

class RgPrinter final : LineSink {
 public:
  RgPrinter(Process& process, const Regex& regex, const RgOptions& options, bool show_names);

  // Whether the input counts as found. A binary file is searched only if `named`, or if the options say so.
  bool search(Reader& input, std::string_view name, bool named);
  void write_name(std::string_view name, std::string_view separator);
  void finish();

 private:
  bool begin_block(Bytes& block, uint64_t offset) override;
  bool show(const FoundLine& line) override;

  bool conclude(int64_t lines);
  void show_as_json(const FoundLine& line, std::string_view subject);
  void write_separator(const FoundLine& line);
  std::string_view find_matches(std::string_view text);
  void append_replacement(std::string_view text);
  size_t group_named(std::string_view name) const;
  void write_lines(const FoundLine& line, std::string_view text, RegexSpan part, size_t column);
  void write_head(const FoundLine& line, int64_t number, size_t column, uint64_t offset);
  void write_text(std::string_view text, RegexSpan part, bool selected);
  void write_painted(std::string_view paint, std::string_view text);

  std::optional<RgStatistics> statistics_;
  Writer& out_;
  const Regex& regex_;
  const RgOptions& options_;
  const bool show_names_;
  RgJsonWriter json_;
  Vector<RegexSpan> groups_;
  Vector<RegexSpan> matches_;  // of the present line, after any replacement
  String replaced_;
  bool any_shown_ = false;

  std::string_view name_;
  const char* block_end_ = nullptr;
  uint64_t bytes_searched_ = 0;
  size_t nul_offset_ = kNowhere;
  int64_t match_count_ = 0;
  bool searches_binary_ = false;
  bool file_shown_ = false;
};

}  // namespace fuelsh
