#pragma once

#include "builtins/files/block_size.h"
#include "builtins/support/quoting.h"
#include "builtins/support/utility.h"
#include "builtins/support/walk.h"

namespace fuelsh::ls {

enum class Layout : uint8_t { Lines, Long, Down, Across, Commas };
enum class Order : uint8_t { None, Time, Size, Extension, Version, Width, Name };
enum class Hidden : uint8_t { None, AlmostAll, All };
enum class Marks : uint8_t { None, Slash, FileType, Classify };

struct Options {
  Layout layout = Layout::Lines;
  std::optional<Order> order;
  Hidden hidden = Hidden::None;
  Marks marks = Marks::None;
  std::optional<QuotingStyle> quoting;
  std::optional<FollowLinks> follow;
  Nanoseconds Stat::* time = &Stat::modified;
  std::optional<files::BlockSize> unit;
  Vector<std::string_view> ignored;
  Vector<std::string_view> concealed;
  OptionValue time_style;
  std::optional<size_t> width;
  std::optional<size_t> tab_size;
  char line_end = '\n';
  bool as_files = false;
  bool recursive = false;
  bool reverse = false;
  bool directories_first = false;
  bool ignore_backups = false;
  bool hide_controls = false;
  bool colored = false;
  bool kibibytes = false;
  bool context = false;
  bool operand_directories = false;  // links to them are followed, whatever the layout
  bool inodes = false;
  bool blocks = false;
  bool author = false;
  bool no_owner = false;
  bool no_group = false;
  bool numeric_ids = false;
};

}  // namespace fuelsh::ls
