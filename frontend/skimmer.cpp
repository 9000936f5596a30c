// The skimmer's reading of commands, which follows parser.cpp step by step. Each step gives false to give up.
#include "frontend/skimmer.h"

#include <bit>
#include <span>

#include "frontend/parser.h"
#include "frontend/word_skimmer.h"

namespace fuelsh {
namespace {

// A short word as a number, to switch on.
[[gnu::always_inline]] constexpr uint64_t packed(std::string_view word) {
  uint64_t bits = 0;
#pragma GCC unroll 8
  for (const char c : word) bits = bits << 8 | static_cast<unsigned char>(c);
  return bits;
}

class Skimmer final : WordSkimmer {
 public:
  Skimmer(std::string_view lines, bool extglob) : WordSkimmer(lines, extglob) {}

  // Null to give up.
  const char* end_of_group() {
    if (!keyword("{") || !body() || !keyword("}") || document_count_ > 0) return nullptr;
    const char* const end = at_;
    return skip_blanks() && (*at_ == '\n' || *at_ == ';') ? end : nullptr;
  }

 private:
  struct Document {
    std::string_view delimiter;
    bool literal;
    bool strip_tabs;
  };

  [[gnu::always_inline]] bool skip_blanks() {
    const char* at = at_;
    while (is_blank(*at)) ++at;
    at_ = at;
    return !stops(*at, kSpacing) || *at == '\n' || skip_continuations_and_comment();
  }

  [[gnu::noinline]] bool skip_continuations_and_comment() {
    while (*at_ == '\\' && at_[1] == '\n') {
      if (!is_blank(at_[-1]) || at_ + 2 == end_) return false;
      for (at_ += 2; is_blank(*at_);) ++at_;
    }
    if (*at_ == '#') at_ += rest().find('\n');
    return true;
  }

  [[gnu::always_inline]] bool skip_newlines() {
    if (*at_ == ' ') ++at_;
    return !stops(*at_, kSpacing) || skip_lines();
  }

  [[gnu::noinline]] bool skip_lines() {
    while (*at_ == '\n' || skip_blanks()) {
      if (*at_ != '\n') return true;
      if (!pass_newline() || (document_count_ > 0 && !read_documents())) return false;
    }
    return false;
  }

  bool read_documents() {
    for (const Document& document : std::span(documents_, std::exchange(document_count_, 0))) {
      for (std::string_view line; line != document.delimiter;) {
        while (document.strip_tabs && take('\t')) {
        }
        line = rest().substr(0, rest().find('\n'));
        at_ += line.size();
        if ((!document.literal && line.ends_with('\\')) || !pass_newline()) return false;
      }
    }
    return true;
  }

  [[gnu::always_inline]] bool at_keyword(std::string_view text) const {
    return rest().starts_with(text) && stops(at_[text.size()], kBetweenWords);
  }

  // The one that is next, packed; or 0.
  [[gnu::always_inline]] uint64_t one_of(const auto&... words) const {
    return ((at_keyword(words) ? packed(words) : 0) | ...);
  }

  [[gnu::always_inline]] uint64_t reserved_word() const {
    switch (*at_) {
      case '!': return one_of("!");
      case '{': return one_of("{");
      case '}': return one_of("}");
      case '[': return one_of("[[");
      case ']': return one_of("]]");
      case 'c': return one_of("case", "coproc");
      case 'd': return one_of("do", "done");
      case 'e': return one_of("else", "elif", "esac");
      case 'f': return one_of("fi", "for", "function");
      case 'i': return one_of("if", "in");
      case 's': return one_of("select");
      case 't': return one_of("then", "time");
      case 'u': return one_of("until");
      case 'w': return one_of("while");
      default: return 0;
    }
  }

  [[gnu::always_inline]] bool keyword(std::string_view text) {
    if (!at_keyword(text)) return false;
    at_ += text.size();
    return true;
  }

  bool next_word() { return skip_blanks() && at_word() && word(); }
  bool at_arm_end() const { return *at_ == ';' && (at_[1] == ';' || at_[1] == '&'); }

  static bool closes_list(uint64_t first) {
    switch (first) {
      case packed("then"):
      case packed("else"):
      case packed("elif"):
      case packed("done"):
      case packed("esac"):
      case packed("fi"):
      case packed("do"):
      case packed("}"): return true;
      default: return false;
    }
  }

  bool list(bool may_be_empty) {
    while (skip_newlines()) {
      const uint64_t first = reserved_word();
      if (*at_ == ')' || at_arm_end() || (first != 0 && closes_list(first))) return may_be_empty;
      if (!and_or(first)) return false;
      may_be_empty = true;
      if (*at_ != '\n' && !take('&') && (at_arm_end() || !take(';'))) return true;
    }
    return false;
  }

  bool body() { return list(false); }

  bool substituted_commands() override {
    ++open_substitutions_;
    const bool read = document_count_ == 0 && list(true);
    --open_substitutions_;
    return read;
  }

  bool and_or(uint64_t first) {
    for (bool piped = false;; first = reserved_word()) {
      if (first == packed("!") && !piped && is_blank(at_[1])) {
        ++at_;
        if (!skip_blanks()) return false;
        continue;
      }
      if (first == 0 && *at_ != '(' ? !simple() : !compound_command(first)) return false;
      if (*at_ == '\n' || *at_ == ';') return true;
      piped = !take('&', '&') && !take('|', '|');
      if (piped && !take('|', '&') && !take('|')) return true;
      if (!skip_newlines()) return false;
    }
  }

  [[gnu::noinline]] bool compound_command(uint64_t first) {
    switch (first) {
      case packed("{"):
      case packed("[["):
      case packed("if"):
      case packed("while"):
      case packed("until"):
      case packed("for"):
      case packed("case"):
      case 0: break;
      default: return false;
    }
    if (!nested([&] { return compound(first); })) return false;
    while (skip_blanks()) {
      if (!at_redirect()) return true;
      if (!redirect()) return false;
    }
    return false;
  }

  bool compound(uint64_t first) {
    at_ += (static_cast<size_t>(std::bit_width(first)) + 7) / 8;
    switch (first) {
      case packed("{"): return body() && keyword("}");
      case packed("[["): return conditions() && keyword("]]");
      case packed("if"): return branches();
      case packed("while"):
      case packed("until"): return body() && do_group();
      case packed("for"): return for_heading() && do_group();
      case packed("case"): return next_word() && skip_newlines() && keyword("in") && arms();
      default: return at_[1] == '(' ? arithmetic() : take('(') && body() && take(')');
    }
  }

  bool branches() {
    do {
      if (!body() || !keyword("then") || !body()) return false;
    } while (keyword("elif"));
    return (!keyword("else") || body()) && keyword("fi");
  }

  bool do_group() { return skip_newlines() && keyword("do") && body() && keyword("done"); }

  bool for_heading() {
    if (!skip_blanks()) return false;
    if (take('(', '(')) {
      if (!arithmetic_clause() || !take(';') || !arithmetic_clause() || !take(';') || !arithmetic_clause() ||
          !take(')', ')') || !skip_blanks()) {
        return false;
      }
    } else if (!next_word() || !skip_newlines()) {
      return false;
    } else if (keyword("in")) {
      while (skip_blanks()) {
        if (!at_word()) return take(';') || *at_ == '\n';
        if (!word()) break;
      }
      return false;
    }
    take(';');
    return true;
  }

  bool arms() {
    while (skip_newlines()) {
      if (keyword("esac")) return true;
      take('(');
      do {
        if (!next_word() || !skip_blanks()) return false;
      } while (take('|'));
      if (!take(')') || !list(true)) return false;
      if (take(';', ';')) take('&');
      else if (!take(';', '&') && !at_keyword("esac")) return false;
    }
    return false;
  }

  bool conditions() {
    do {
      if (!skip_newlines() || !condition() || !skip_newlines()) return false;
    } while (take('&', '&') || take('|', '|'));
    return true;
  }

  bool at_test_end() const { return at_keyword("]]"); }

  bool condition_word(Groups groups) {
    const bool starts = skip_blanks() && (at_word() || (groups == Groups::Regex && (*at_ == '(' || *at_ == '|')));
    return starts && !at_test_end() && word(groups);
  }

  bool condition() {
    if (take('(')) return nested([&] { return conditions(); }) && take(')');
    if (keyword("!")) return is_blank(*at_) && skip_blanks() && nested([&] { return condition(); });
    const char* const left = at_;
    if (!condition_word(Groups::None)) return false;
    if (is_unary_test({left, static_cast<size_t>(at_ - left)})) return condition_word(Groups::None);
    if (!skip_blanks()) return false;
    if (at_test_end() || *at_ == ')' || ((*at_ == '&' || *at_ == '|') && at_[1] == *at_)) return true;
    const char* const name = at_;
    while (!is_space(*at_)) ++at_;
    const std::optional<BinaryTest> test = binary_test_named({name, static_cast<size_t>(at_ - name)});
    return test && is_blank(*at_) &&
           condition_word(*test == BinaryTest::Regex ? Groups::Regex
                          : is_equality(*test)       ? Groups::Extglob
                                                     : Groups::None);
  }

  bool simple() {
    for (const char* const start = at_;;) {
      const char* const begin = at_;
      if (stops(*at_, kRedirect) && at_redirect()) {
        if (!redirect()) return false;
      } else if (!at_word()) {
        return at_ != start && *at_ != '(';
      } else if (take_assigned_name()) {
        if (!assignment()) return false;
      } else {
        return word() && arguments(is_declaration_command({begin, static_cast<size_t>(at_ - begin)}));
      }
      if (!skip_blanks()) return false;
    }
  }

  bool arguments(bool declares) {
    while (skip_blanks()) {
      if (stops(*at_, kRedirect)) {
        if (at_redirect()) {
          if (!redirect()) return false;
          continue;
        }
        if (!at_word()) return *at_ != '(';
      }
      if (declares && take_assigned_name() ? !assignment() : !word()) return false;
    }
    return false;
  }

  // It passes any name, since that is how a word may start too.
  [[gnu::always_inline]] bool take_assigned_name() {
    const size_t length = name_length(rest());
    at_ += length;
    return length > 0 && contains("=+[", *at_);
  }

  // What follows the name.
  bool assignment() {
    if (*at_ == '[' && !key()) return false;
    if (!take('=') && !take('+', '=')) return false;
    if (!take('(')) return word();
    return nested([&] { return elements(); }) && !at_word();
  }

  // With a blank in it, what it is depends on where it stands.
  bool key() {
    const char* const start = at_;
    return subscript() && !contains({start, static_cast<size_t>(at_ - start)}, ' ');
  }

  bool elements() {
    while (skip_newlines()) {
      if (take(')')) return true;
      if (!at_word() || (*at_ == '[' && (!key() || !take('='))) || !word()) return false;
    }
    return false;
  }

  bool at_redirect() const {
    const char* at = at_;
    while (is_digit(*at)) ++at;
    return *at == '<' || *at == '>' ? at[1] != '(' : at == at_ && *at == '&' && at[1] == '>';
  }

  bool redirect() {
    const char* const start = at_;
    while (is_digit(*at_)) ++at_;
    if (at_ - start > 4) return false;
    if (take('<', '<')) return take('<') ? next_word() : document();
    if (take('&', '>')) take('>');
    else if (!take('>', '>') && !take('>', '&') && !take('>', '|') && !take('<', '&') && !take('<', '>')) ++at_;
    return next_word();
  }

  bool document() {
    const bool strip_tabs = take('-');
    if (!skip_blanks() || open_substitutions_ > 0 || document_count_ == std::size(documents_)) return false;
    const char quote = take('\'') ? '\'' : take('"') ? '"' : '\0';
    const bool literal = quote != 0 || take('\\');
    const std::string_view delimiter = rest().substr(0, name_length(rest()));
    at_ += delimiter.size();
    documents_[document_count_++] = {delimiter, literal, strip_tabs};
    return !delimiter.empty() && (quote == 0 || take(quote)) && !at_word() && *at_ != '(';
  }

  Document documents_[4];
  size_t document_count_ = 0;
  int open_substitutions_ = 0;
};

}  // namespace

size_t skim_group(std::string_view text, bool extglob) {
  // An eval's text may have no newline at its end. A long last line is not worth searching each time.
  constexpr size_t kLongestLastLine = 256;
  const size_t from = text.size() - std::min(text.size(), kLongestLastLine);
  const size_t last_newline = text.substr(from).rfind('\n');
  if (last_newline == kNowhere) return 0;
  text = text.substr(0, from + last_newline + 1);
  const char* end = Skimmer(text, extglob).end_of_group();
  return end != nullptr ? static_cast<size_t>(end - text.data()) : 0;
}

}  // namespace fuelsh
