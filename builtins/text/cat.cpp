#include "builtins/support/utility.h"

namespace fuelsh {
namespace {

struct CatOptions {
  bool number = false;
  bool number_nonblank = false;
  bool squeeze = false;
  bool show_ends = false;
  bool show_tabs = false;
  bool show_controls = false;

  bool changes_text() const { return number || number_nonblank || squeeze || show_ends || show_tabs || show_controls; }
};

template <bool Ends, bool Tabs>
bool show_controls_and(CatOptions& options, Process& /*process*/, std::string_view /*argument*/) {
  options.show_controls = true;
  options.show_ends |= Ends;
  options.show_tabs |= Tabs;
  return true;
}

constexpr Option<CatOptions> kCatOptions[] = {
    {'A', "show-all", show_controls_and<true, true>, "-v, -E and -T together"},
    {'b', "number-nonblank", &CatOptions::number_nonblank, "number the lines that are not empty"},
    {'e', "", show_controls_and<true, false>, "-v and -E together"},
    {'E', "show-ends", &CatOptions::show_ends, "mark each line's end with $"},
    {'n', "number", &CatOptions::number, "number every line"},
    {'s', "squeeze-blank", &CatOptions::squeeze, "keep one of each run of empty lines"},
    {'t', "", show_controls_and<false, true>, "-v and -T together"},
    {'T', "show-tabs", &CatOptions::show_tabs, "write tabs as ^I"},
    {'u', "", kNoEffect},
    {'v', "show-nonprinting", &CatOptions::show_controls, "write control and high bytes as ^X and M-X"},
};

// Lines run on from one file into the next, so the state outlives each.
class Decorator {
 public:
  Decorator(const CatOptions& options, Writer& out) : options_(options), out_(out) {}

  void copy(std::string_view chunk) {
    charge_bytes(chunk.size(), price::kHeavy);
    for (const char c : chunk) {
      if (std::exchange(held_return_, false)) out_.write(c == '\n' ? "^M" : "\r");
      if (at_line_start_ && !begin_line(c == '\n')) continue;
      at_line_start_ = c == '\n';
      if (c == '\n') out_.write(options_.show_ends ? "$\n" : "\n");
      else if (c == '\t') out_.write(options_.show_tabs ? "^I" : "\t");
      else if (options_.show_controls) show(static_cast<unsigned char>(c));
      else if (c == '\r' && options_.show_ends) held_return_ = true;
      else out_.put(c);
    }
  }
  void finish() {
    if (held_return_) out_.put('\r');
  }

 private:
  bool begin_line(bool empty) {
    if (std::exchange(last_was_empty_, empty) && empty && options_.squeeze) return false;
    if (options_.number_nonblank ? !empty : options_.number) out_.print("{:6}\t", ++lines_);
    return true;
  }

  void show(unsigned char byte) {
    if (byte >= 0x80) out_.write("M-");
    byte &= 0x7F;
    const bool control = byte < ' ' || byte == 0x7F;
    if (control) out_.put('^');
    out_.put(static_cast<char>(control ? byte ^ 0x40 : byte));
  }

  const CatOptions& options_;
  Writer& out_;
  int64_t lines_ = 0;
  bool at_line_start_ = true;
  bool last_was_empty_ = false;
  bool held_return_ = false;
};

bool would_read_own_output(const Stream* input, const Stream* output) {
  if (input == nullptr || output == nullptr) return false;
  const Stat stat = input->stat();
  return stat.is_regular() && stat.inode != 0 && stat.inode == output->stat().inode && stat.size > 0;
}

Status run_cat(Process& process, const CatOptions& options, Operands paths) {
  Writer& out = process.out();
  Decorator decorator(options, out);
  for_each_input(process, paths, [&](Reader& input, std::string_view path) {
    if (would_read_own_output(input.stream(), out.stream())) {
      process.fail("{}: input file is output file", path);
      return;
    }
    while (!failed(out.flush())) {
      const Bytes chunk = input.chunk();
      if (chunk.empty()) break;
      if (options.changes_text()) decorator.copy(chunk);
      else out.write_through(chunk);
    }
  });
  decorator.finish();
  return process.status();
}

}  // namespace

extern constexpr Utility kCat = utility<run_cat, kCatOptions>("cat", "[FILE]...", "join files onto stdout");

}  // namespace fuelsh
