#include "builtins/text/common.h"

namespace fuelsh {
namespace {

// Which lines of a section get numbers.
struct Style {
  char kind;  // a, t, n or p
  Ref<Regex> pattern;
};

enum Section : uint8_t { kFooter, kBody, kHeader };  // one less than the count of its delimiters

struct NlOptions {
  Style styles[3] = {{'n'}, {'t'}, {'n'}};
  OptionValue delimiter;
  OptionValue separator;
  OptionValue format;
  int64_t start = 1;
  int64_t increment = 1;
  uint64_t blank_run = 1;
  uint64_t width = 6;
  bool keep_counting = false;
};

template <Section Which>
bool set_style(NlOptions& options, Process& process, std::string_view text) {
  constexpr std::string_view kNames[] = {"footer", "body", "header"};
  if (text.empty() || !contains("atnp", text[0])) {
    usage_error(process, formatted("invalid {} numbering style: {}", kNames[Which], quoted(process, text)));
    return false;
  }
  options.styles[Which].kind = text[0];
  if (text[0] != 'p') return true;
  options.styles[Which].pattern = compile_or_report(process, text.substr(1), RegexSyntax::Basic);
  return process.status() == 0;
}

template <int64_t NlOptions::* Member>
bool set_integer(NlOptions& options, Process& process, std::string_view text) {
  const std::optional<int64_t> number = parse_integer(text);
  if (number) options.*Member = *number;
  else
    process.fail("invalid {}: {}", Member == &NlOptions::start ? "starting line number" : "line number increment",
                 quoted(process, text));
  return number.has_value();
}

bool set_blank_run(NlOptions& options, Process& process, std::string_view text) {
  return read_count(process, text, "invalid line number of blank lines", 1, options.blank_run);
}

bool set_number_width(NlOptions& options, Process& process, std::string_view text) {
  return read_count(process, text, "invalid line number field width", 1, options.width);
}

constexpr Option<NlOptions> kNlOptions[] = {
    {'b', "body-numbering", set_style<kBody>, "STYLE",
     "number all lines (a), those with text (t), none (n) or matches (pREGEX)"},
    {'h', "header-numbering", set_style<kHeader>, "STYLE", "the same for headers"},
    {'f', "footer-numbering", set_style<kFooter>, "STYLE", "the same for footers"},
    {'d', "section-delimiter", &NlOptions::delimiter, "CC",
     "what starts a footer, doubled a body, tripled a header (\\:)"},
    {'n', "number-format", &NlOptions::format, "FORMAT", "left (ln), right (rn) or right with zeros (rz)"},
    {'s', "number-separator", &NlOptions::separator, "STRING", "put STRING after the number, not a tab"},
    {'w', "number-width", set_number_width, "N", "give numbers N columns"},
    {'v', "starting-line-number", set_integer<&NlOptions::start>, "N", "start each section at N"},
    {'i', "line-increment", set_integer<&NlOptions::increment>, "N", "count in steps of N"},
    {'l', "join-blank-lines", set_blank_run, "N", "count N empty lines in a row as one"},
    {'p', "no-renumber", &NlOptions::keep_counting, "do not start again at each section"},
};

class Numberer {
 public:
  Numberer(Process& process, const NlOptions& options)
      : process_(process),
        options_(options),
        out_(process.out()),
        delimiter_(options.delimiter.value_or("\\:")),
        next_(options.start) {
    if (delimiter_.size() == 1) delimiter_ += ':';
  }

  void take(std::string_view line) {
    charge(price::kItem);
    if (starts_section(line)) return out_.put('\n');
    const std::string_view separator = options_.separator.value_or("\t");
    if (!wants_number(line)) {
      out_.fill(options_.width + separator.size(), ' ');
    } else if (overflowed_) {
      process_.fail("line number overflow");
      return;
    } else {
      write_number();
      out_.write(separator);
      overflowed_ = __builtin_add_overflow(next_, options_.increment, &next_);
    }
    out_.line(line);
  }
  bool stopped() const { return failed(out_.error()) || (overflowed_ && process_.status() != 0); }

 private:
  bool starts_section(std::string_view line) {
    size_t count = 0;
    for (; count < 3 && !delimiter_.empty() && line.starts_with(delimiter_); ++count)
      line.remove_prefix(delimiter_.size());
    if (count == 0 || !line.empty()) return false;
    section_ = static_cast<Section>(count - 1);
    if (!options_.keep_counting) {
      next_ = options_.start;
      overflowed_ = false;
    }
    return true;
  }

  bool wants_number(std::string_view line) {
    const Style& style = options_.styles[section_];
    if (style.kind == 'p') return style.pattern->matches(line);
    if (style.kind != 'a') return style.kind == 't' && !line.empty();
    if (line.empty() && ++blanks_ < options_.blank_run) return false;
    blanks_ = 0;
    return true;
  }

  void write_number() {
    const Decimal digits(next_);
    if (options_.format == "rz") return write_zero_padded(out_, next_, options_.width);
    if (options_.format != "ln") return write_padded(out_, digits, options_.width);
    out_.write(digits);
    out_.fill(options_.width - std::min<uint64_t>(options_.width, digits.view().size()), ' ');
  }

  Process& process_;
  const NlOptions& options_;
  Writer& out_;
  String delimiter_;
  int64_t next_;
  uint64_t blanks_ = 0;
  Section section_ = kBody;
  bool overflowed_ = false;
};

Status run_nl(Process& process, const NlOptions& options, Operands paths) {
  if (options.format && options.format != "ln" && options.format != "rn" && options.format != "rz") {
    return usage_error(process, formatted("invalid line numbering format: {}", quoted(process, *options.format)));
  }
  Numberer numberer(process, options);
  for_each_input(process, paths, [&](Reader& input, std::string_view /*path*/) {
    for (std::string_view line; !numberer.stopped() && input.line(line);) numberer.take(line);
  });
  return process.status();
}

}  // namespace

extern constexpr Utility kNl = utility<run_nl, kNlOptions>("nl", "[FILE]...", "number lines");

}  // namespace fuelsh
