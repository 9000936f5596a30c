// Perl syntax: our own engines where they are sure to agree with PCRE2, and PCRE2 for the rest.
#include "runtime/regex/engines.h"
#include "runtime/regex/pcre.h"

namespace fuelsh::re {
namespace {

String joined(std::span<const std::string_view> patterns, const RegexOptions& options) {
  String text = options.whole_line ? "^(?:" : options.whole_word ? "(?<!\\w)(?:" : "";
  for (size_t index = 0; index < patterns.size(); ++index) {
    if (patterns.size() == 1) text += patterns[0];
    else text.append(index > 0 ? "|(?:" : "(?:").append(patterns[index]).append(")");
  }
  return text += options.whole_line ? ")$" : options.whole_word ? ")(?!\\w)" : "";
}

// A plain pattern whose meaning differs between the two only on some texts. PCRE2 compiles it if one of those comes.
class PlainPerlRegex final : public Regex {
 public:
  PlainPerlRegex(Machine& machine, Syntax syntax, String source)
      : source_(std::move(source)),
        options_(syntax.options),
        needs_ascii_(syntax.needs_ascii && options_.utf8),
        needs_no_final_newline_(syntax.needs_no_final_newline && !options_.multiline),
        plain_(tree_regex(machine, std::move(syntax))) {}

  size_t group_count() const override { return plain_->group_count(); }
  void expect(size_t bytes) const override { plain_->expect(bytes); }

  bool search(std::string_view text, size_t from, std::span<RegexSpan> groups) const override {
    if (from > text.size()) return false;
    const bool plain =
        !(needs_no_final_newline_ && text.ends_with('\n')) && suits(text.substr(from > 0 ? from - 1 : 0));
    if (!plain && !full_) {
      Ref<Regex> compiled = pcre_regex(source_, options_).regex;
      if (!full_) full_ = compiled ? std::move(compiled) : plain_;
    }
    return (plain ? plain_ : full_)->search(text, from, groups);
  }

  // Goes by stretches of whole lines, so that the check for ASCII never runs far ahead of the search.
  RegexSpan find_line(std::string_view lines, size_t from) const override {
    if (!needs_ascii_) return plain_->find_line(lines, from);
    for (size_t reach = 64; from < lines.size(); reach = std::min<size_t>(reach * 2, 4096)) {
      const size_t newline = lines.find('\n', from + reach);
      const std::string_view part = lines.substr(0, newline == kNowhere ? newline : newline + 1);
      const RegexSpan line = suits(part.substr(from)) ? plain_->find_line(part, from) : Regex::find_line(part, from);
      if (line.matched()) return line;
      from = part.size();
    }
    return {};
  }

 private:
  bool suits(std::string_view text) const {
    if (!needs_ascii_) return true;
    charge_bytes(text.size(), price::kScan);
    return is_ascii(text);
  }

  const String source_;
  const RegexOptions options_;
  const bool needs_ascii_;
  const bool needs_no_final_newline_;
  const Ref<Regex> plain_;
  mutable Ref<Regex> full_;
};

}  // namespace

CompiledRegex perl_regex(Machine& machine, std::span<const std::string_view> patterns, const RegexOptions& options) {
  if (options.free_spacing) return pcre_regex(joined(patterns, options), options);
  Syntax syntax = parse(patterns, options);
  if (syntax.error == kTooBig) return {nullptr, String(kTooBig)};
  if (!syntax.error.empty()) return pcre_regex(joined(patterns, options), options);
  return {make<PlainPerlRegex>(machine, std::move(syntax), joined(patterns, options)), {}};
}

}  // namespace fuelsh::re
