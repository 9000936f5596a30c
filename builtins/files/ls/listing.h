// Showing the files of one directory, once they are chosen and sorted.
#pragma once

#include "builtins/files/ls/options.h"
#include "builtins/files/ls/palette.h"

namespace fuelsh::ls {

struct Entry {
  String name;
  Stat stat;
  Result<Stat> target = Errno::NotFound;  // of a link, if the listing looks through links
  bool unknown = false;                   // a link that -L could not follow

  bool leads_to_directory() const { return stat.is_directory() || target->is_directory(); }
};

class Listing {
 public:
  Listing(Process& process, const Options& options) : process_(process), options_(options), out_(process.out()) {}

  // Settles what the environment has a say in. False after reporting a bad --time-style.
  bool prepare();
  // `directory` is empty for operands. The entries of `also_measured` widen the columns without being shown.
  void print(std::string_view directory, std::span<const Entry> entries, std::span<const Entry> also_measured = {});
  void finish();
  String quote(std::string_view name, std::string_view special) const;
  bool looks_through_links() const;

 private:
  using Names = Map<uint32_t, String>;
  struct Cell {
    const Entry* entry;
    String name;
    size_t width = 0;  // with its prefix and mark
  };
  struct Widths {
    size_t inode = 0, blocks = 0, links = 0, owner = 0, group = 0, size = 0;
  };

  void measure(std::span<const Entry> entries);
  const String& account(Names& names, uint32_t id);
  String size_text(const Stat& stat) const;
  String blocks_text(uint64_t bytes) const { return block_unit_.show(bytes); }
  String prefix(const Entry& entry) const;
  std::string_view mark(const Stat& stat) const;
  bool prepare_times();
  String shown_name(std::string_view name) const;
  void write_name(const Entry& entry, std::string_view name, size_t column);
  void write_cell(const Cell& cell, size_t column);
  Cell cell(const Entry& entry);
  void print_long(std::string_view directory, const Entry& entry);
  void print_commas(std::span<const Cell> cells);
  Vector<size_t> fit_columns(std::span<const Cell> cells) const;
  void print_columns(std::span<const Cell> cells);
  void pad(size_t from, size_t to);

  Process& process_;
  const Options& options_;
  Writer& out_;
  Widths widths_;
  Names user_names_;
  Names group_names_;
  size_t line_width_ = 80;
  String old_format_ = "%b %e  %Y";
  String recent_format_ = "%b %e %H:%M";
  size_t tab_size_ = 8;
  QuotingStyle quoting_ = QuotingStyle::Literal;
  files::BlockSize block_unit_;
  files::BlockSize size_unit_{1};
  std::optional<Palette> palette_;
  bool indents_unquoted_ = false;  // so that they line up with the names in quotes
};

size_t text_width(std::string_view text);
// 0, for no limit, if it is huge.
std::optional<size_t> parse_columns(std::string_view text);

}  // namespace fuelsh::ls
