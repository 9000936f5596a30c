#include "builtins/text/common.h"

namespace fuelsh {
namespace {

struct PasteOptions {
  OptionValue delimiters;
  bool serial = false;
  bool zero = false;
};

constexpr Option<PasteOptions> kPasteOptions[] = {
    {'d', "delimiters", &PasteOptions::delimiters, "LIST", "join with the bytes of LIST in turn, not with tabs"},
    {'s', "serial", &PasteOptions::serial, "make one line of each file"},
    {'z', "zero-terminated", &PasteOptions::zero, kZeroHelp},
};

class Joiners {
 public:
  bool parse(std::string_view list) {
    charge_bytes(list.size(), price::kByteLoop);
    for (size_t at = 0; at < list.size(); ++at) {
      const bool escaped = list[at] == '\\';
      if (escaped && ++at == list.size()) return false;
      const size_t known = escaped ? std::string_view("0bfnrtv").find(list[at]) : kNowhere;
      bytes_ += known == kNowhere ? list[at] : "\0\b\f\n\r\t\v"[known];
    }
    if (bytes_.empty()) bytes_ += '\0';
    return true;
  }

  void write(Writer& out, size_t position) const {
    const char c = bytes_[bytes_.size() == 1 ? 0 : position % bytes_.size()];
    if (c != '\0') out.put(c);
  }

 private:
  String bytes_;  // NUL stands for nothing
};

void paste_serially(Process& process, Operands paths, const Joiners& joiners, char newline) {
  Writer& out = process.out();
  for_each_input(process, paths, [&](Reader& input, std::string_view /*path*/) {
    std::string_view line;
    for (size_t count = 0; !failed(out.error()) && input.line(line, newline); ++count) {
      if (count > 0) joiners.write(out, count - 1);
      out.write(line);
    }
    out.put(newline);
  });
}

void paste_side_by_side(Process& process, Operands paths, const Joiners& joiners, char newline) {
  Vector<Reader> files;
  files.reserve(paths.size());
  Vector<Reader*> columns;  // every - is the one standard input; null once ended
  for (const std::string_view path : paths) {
    std::optional<Reader> file = path == "-" ? Reader() : open_input(process, path);
    if (!file) return;
    columns.push_back(path == "-" ? &process.in() : &files.emplace_back(std::move(*file)));
  }
  Writer& out = process.out();
  while (!failed(out.error())) {
    charge(static_cast<int64_t>(columns.size()) * price::kStep);
    size_t joined = 0;
    bool any = false;
    for (size_t column = 0; column < columns.size(); ++column) {
      std::string_view line;
      if (columns[column] == nullptr) continue;
      if (!columns[column]->line(line, newline)) {
        check_input(process, *std::exchange(columns[column], nullptr), paths[column]);
        continue;
      }
      while (joined < column) joiners.write(out, joined++);
      out.write(line);
      any = true;
    }
    if (!any) return;
    while (joined + 1 < columns.size()) joiners.write(out, joined++);
    out.put(newline);
  }
}

Status run_paste(Process& process, const PasteOptions& options, Operands paths) {
  Joiners joiners;
  const std::string_view list = options.delimiters.value_or("\t");
  if (!joiners.parse(list)) return process.fail("delimiter list ends with an unescaped backslash: {}", list);
  (options.serial ? paste_serially : paste_side_by_side)(process, or_standard_input(paths), joiners,
                                                         line_end(options.zero));
  return process.status();
}

}  // namespace

extern constexpr Utility kPaste =
    utility<run_paste, kPasteOptions>("paste", "[FILE]...", "put the lines of files side by side");

}  // namespace fuelsh
