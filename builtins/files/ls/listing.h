// Showing the files of one directory, once they are chosen and sorted.
#pragma once

#include "builtins/files/ls/options.h"

namespace fuelsh::ls {

struct Entry {
  String name;
  Stat stat;
};

class Listing {
 public:
  Listing(Process& process, const Options& options) : process_(process), options_(options), out_(process.out()) {}

  // Settles the width and the time formats. False after reporting a bad --time-style.
  bool prepare();
  // `directory` is empty for operands. The entries of `also_measured` widen the columns without being shown.
  void print(std::string_view directory, std::span<const Entry> entries, std::span<const Entry> also_measured = {});
  String quote(std::string_view name) const;

 private:
  struct Cell {
    String text;
    size_t width = 0;
  };
  struct Widths {
    size_t inode = 0, blocks = 0, links = 0, owner = 0, group = 0, size = 0;
  };

  void measure(std::span<const Entry> entries);
  String account(uint32_t id) const;
  String size_text(const Stat& stat) const;
  String blocks_text(uint64_t bytes) const { return options_.unit.value_or(files::BlockSize{}).show(bytes); }
  String prefix(const Stat& stat) const;
  std::string_view mark(const Stat& stat) const;
  String colored(String name, const Stat& stat);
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
  size_t line_width_ = 80;
  String old_format_ = "%b %e  %Y";
  String recent_format_ = "%b %e %H:%M";
  bool used_color_ = false;
};

size_t text_width(std::string_view text);

}  // namespace fuelsh::ls
