// The functions that @load brings, and gettext's, for which no locale here has a translation.
#include <algorithm>

#include "builtins/awk/interpreter.h"

namespace fuelsh::awk {

Cell Interpreter::call_extension(Builtin builtin, CellList arguments) {
  using enum Builtin;
  switch (builtin) {
    case Ord: {
      const TextOf subject = text(arguments[0]);
      return Cell::count(subject.view().empty() ? 0 : static_cast<uint8_t>(subject.view()[0]));
    }
    case Chr: {
      const auto byte = static_cast<char>(to_integer(arguments[0].number()));
      return Cell(std::string_view(&byte, 1));
    }
    case Readfile: {
      Result<Reader> file = channels_.open_file(text(arguments[0]));
      const Bytes contents = file ? file->all() : Bytes();
      const Errno error = file ? file->error() : file.error();
      channels_.note_error(error);
      return failed(error) ? Cell::unassigned() : Cell(contents.view());
    }
    case Gettimeofday: return Cell(static_cast<double>(process_.now()) / kSecond);
    case Sleep: {
      const double seconds = arguments[0].number();
      if (!(seconds >= 0)) {
        channels_.note_error("sleep: argument is negative");
        return Cell(-1.0);
      }
      process_.scheduler().sleep_until(
          later(process_.now(), static_cast<Nanoseconds>(std::min(seconds, 4e9) * kSecond)));
      return Cell(0.0);
    }
    case Dcngettext: return to_text(arguments[to_integer(arguments[2].number()) == 1 ? 0 : 1], convfmt_);
    case Bindtextdomain: {
      const Cell folder = to_text(arguments[0], convfmt_);
      Cell& bound = text_domains_[text(arguments.size() > 1 ? arguments[1] : special(Special::TextDomain))];
      if (!folder.view().empty()) bound = folder;
      return bound.is_unset() ? Cell("/usr/share/locale") : bound;
    }
    default: return to_text(arguments[0], convfmt_);
  }
}

}  // namespace fuelsh::awk
