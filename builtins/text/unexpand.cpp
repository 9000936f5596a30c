#include "builtins/text/common.h"
#include "builtins/text/tab_stops.h"

namespace fuelsh {
namespace {

struct UnexpandOptions {
  TabStops stops;
  bool all = false;
  bool only_leading = false;
};

template <bool ImpliesAll>
bool add_unexpand_stops(UnexpandOptions& options, Process& process, std::string_view list) {
  options.all |= ImpliesAll;
  return options.stops.add(process, list);
}

constexpr Option<UnexpandOptions> kUnexpandOptions[] = {
    {'a', "all", &UnexpandOptions::all, "change all blanks, not just those before a line's text"},
    {0, "first-only", &UnexpandOptions::only_leading, "undo -a, and the -a that -t implies"},
    {'t', "tabs", add_unexpand_stops<true>, "LIST", kTabsHelp},
    {'#', "", add_unexpand_stops<false>, "the same as -t NUMBER --first-only"},
};

class Unexpander {
 public:
  Unexpander(const UnexpandOptions& options, Writer& out)
      : stops_(options.stops), out_(out), all_(options.all && !options.only_leading) {}

  void take(char c) {
    if (converting_ && is_blank(c) && take_blank(c)) return;
    flush();
    out_.put(c);
    column_ = c == '\n' ? 0 : c == '\b' ? column_ - (column_ > 0 ? 1 : 0) : column_ + 1;
    converting_ = c == '\n' || (converting_ && all_ && !is_blank(c));
    after_blank_ = c == '\n';
  }

  void flush() {
    if (lone_space_) out_.put(spaces_ > 0 ? '\t' : ' ');
    if (spaces_ > 0) out_.fill(spaces_, ' ');
    lone_space_ = false;
    spaces_ = 0;
  }

 private:
  // False past the last stop.
  bool take_blank(char c) {
    const uint64_t stop = stops_.after(column_);
    if (stop == 0) return false;
    column_ = c == '\t' ? stop : column_ + 1;
    if (column_ < stop) {
      ++spaces_;
    } else if (c == ' ' && !after_blank_) {
      lone_space_ = true;
    } else {
      out_.write(std::exchange(lone_space_, false) ? "\t\t" : "\t");
      spaces_ = 0;
    }
    after_blank_ = true;
    return true;
  }

  const TabStops& stops_;
  Writer& out_;
  const bool all_;
  uint64_t column_ = 0;
  uint64_t spaces_ = 0;      // held, short of the next stop
  bool lone_space_ = false;  // held just before a stop: it becomes a tab only if more blanks follow
  bool after_blank_ = true;
  bool converting_ = true;
};

Status run_unexpand(Process& process, const UnexpandOptions& options, Operands paths) {
  Unexpander unexpander(options, process.out());
  for_each_input(process, paths, [&](Reader& input, std::string_view /*path*/) {
    for_each_chunk(process, input, kByteMachine, [&](std::string_view chunk) {
      for (const char c : chunk) unexpander.take(c);
    });
  });
  unexpander.flush();
  return process.status();
}

}  // namespace

extern constexpr Utility kUnexpand =
    utility<run_unexpand, kUnexpandOptions>("unexpand", "[FILE]...", "turn spaces into tabs");

}  // namespace fuelsh
