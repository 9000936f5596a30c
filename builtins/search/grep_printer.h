// Searching one input for grep, and writing what it finds.
#pragma once

#include "builtins/search/line_search.h"
#include "runtime/process/process.h"

namespace fuelsh {

struct GrepOutput {
  enum class Listing : uint8_t { None, Matching, Others };
  enum class Binary : uint8_t { Report, AsText, Skip };

  bool shows_lines() const { return !quiet && !count && listing == Listing::None; }

  Listing listing = Listing::None;
  Binary binary = Binary::Report;
  bool quiet = false;
  bool count = false;
  bool only_matching = false;
  bool byte_offsets = false;
  bool align = false;
  bool nul_after_name = false;
  bool line_buffered = false;
  bool colour = false;
  bool utf8 = true;
  std::optional<std::string_view> group_separator = "--";
};

class GrepPrinter final : LineSink {
 public:
  GrepPrinter(Process& process, const Regex& regex, const Selection& selection, const GrepOutput& output);

  // Whether any line was selected.
  bool search(Reader& input, std::string_view name, bool show_name);

 private:
  // In the order of their names in kPaintNames.
  enum Paint : uint8_t {
    kSelectedMatch,
    kContextMatch,
    kSelectedLine,
    kContextLine,
    kName,
    kNumber,
    kOffset,
    kSeparator
  };

  bool begin_block(Bytes& block, uint64_t offset) override;
  bool show(const FoundLine& line) override;
  bool show_all(std::string_view lines) override;

  void read_palette();
  bool printable(std::string_view text);
  void write_head(const FoundLine& line, uint64_t offset, bool empty);
  void write_matches(const FoundLine& line);
  void write_highlighted(const FoundLine& line);
  void write_name(char separator);
  void write_number(Paint paint, int64_t number, char separator);
  void write(Paint paint, std::string_view text);

  Process& process_;
  Writer& out_;
  const Regex& regex_;
  const Selection& selection_;
  const GrepOutput& output_;
  String palette_text_;
  std::array<std::string_view, 8> palette_{};
  std::string_view erase_ = "\33[K";
  bool reversed_ = false;
  bool any_shown_ = false;

  Reader* file_ = nullptr;  // the input, if it is a regular file
  std::string_view name_;
  size_t number_width_ = 0;
  bool show_name_ = false;
  bool binary_ = false;
  bool withheld_ = false;  // something matched that is not fit to print
};

}  // namespace fuelsh
