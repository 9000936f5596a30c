// Picks, search by search, the cheapest way to match a parsed pattern.
#include <memory>

#include "runtime/regex/backtracker.h"
#include "runtime/regex/dfa.h"
#include "runtime/regex/engines.h"
#include "runtime/regex/export.h"
#include "runtime/regex/hyperscan.h"
#include "runtime/regex/literal.h"
#include "runtime/regex/re2_matcher.h"

namespace fuelsh::re {
namespace {

// Until a pattern has seen this many bytes, a table would cost more than it saves.
constexpr size_t kBytesBeforeTable = 1024;
// Up to this length, groups are found without first asking the table where the match lies.
constexpr size_t kShortSubject = 64;
// From this length, backtracking through a match for its groups could take much memory.
constexpr size_t kLongMatch = 16 << 10;
// Required text this long skips lines as fast as Hyperscan would.
constexpr size_t kTellingText = 3;
constexpr size_t kMostForHyperscan = 128;

class LiteralRegex final : public Regex {
 public:
  LiteralRegex(std::string_view text, bool ignore_case) : literal_(text, ignore_case) {}

  size_t group_count() const override { return 0; }
  bool search(std::string_view text, size_t from, std::span<RegexSpan> groups) const override {
    const size_t at = literal_.find(text, from);
    return report_match({at, at + literal_.size()}, groups);
  }
  RegexSpan find_line(std::string_view lines, size_t from) const override {
    return line_around(lines, from, literal_.find(lines, from));
  }

 private:
  Literal literal_;
};

// What a search changes. A search may give way to another task, which may use the same pattern.
struct Workspace : Allocated {
  explicit Workspace(const Program& code) : program(code), backtracker(code) {}

  Dfa& dfa() {
    if (!table) table.emplace(program);
    return *table;
  }

  void dissect(std::string_view text, RegexSpan whole, std::span<RegexSpan> groups) {
    if (whole.end - whole.begin >= kLongMatch && program.loops && program.syntax.options.syntax != RegexSyntax::Perl) {
      if (!re2) re2.emplace(program.syntax);
      if (re2->suits(whole.of(text)) && re2->search(text, whole, true, groups)) return;
    }
    backtracker.dissect(text, whole, groups);
  }

  size_t earliest_end(std::string_view text, size_t from) {
    const bool utf8 = program.syntax.options.utf8;
    const auto end = hyperscan && !dfa().overflowed() ? hyperscan->earliest_end(text, from, utf8) : std::nullopt;
    if (!end) return dfa().earliest_end(text, from);
    Dfa::pay_for_scan(std::min(*end, text.size()) - from);
    return *end;
  }

  const Program& program;
  Backtracker backtracker;
  std::optional<Dfa> table;
  std::optional<Re2Matcher> re2;
  std::optional<Hyperscan> hyperscan;
  std::unique_ptr<Workspace> next_idle;
};

class Lease {
 public:
  Lease(std::unique_ptr<Workspace>& idle, const Program& program) : idle_(idle) {
    held_ = idle ? std::move(idle) : std::make_unique<Workspace>(program);
    idle = std::move(held_->next_idle);
  }
  ~Lease() {
    held_->next_idle = std::move(idle_);
    idle_ = std::move(held_);
  }
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;

  Workspace* operator->() const { return held_.get(); }

 private:
  std::unique_ptr<Workspace>& idle_;
  std::unique_ptr<Workspace> held_;
};

class TreeRegex final : public Regex {
 public:
  TreeRegex(Machine& machine, Syntax syntax, std::string_view required)
      : machine_(machine),
        syntax_(std::move(syntax)),
        program_(syntax_),
        required_(required, syntax_.options.ignore_case) {}

  size_t group_count() const override { return syntax_.groups; }

  bool search(std::string_view text, size_t from, std::span<RegexSpan> groups) const override {
    if (from > text.size()) return false;
    if (required_.size() > 0 && !program_.anchored && required_.find(text, from) == kNowhere) return false;
    const Lease work(idle_, program_);
    const size_t length = text.size() - from;
    const bool wants_groups = groups.size() > 1 && syntax_.groups > 0;
    const bool direct = wants_groups && (length <= kShortSubject || (program_.anchored && length <= kBytesBeforeTable));
    if (direct || !wants_table(length)) return work->backtracker.search(text, from, groups);
    if (groups.empty()) return work->dfa().earliest_end(text, from) != kNowhere;
    const RegexSpan whole = leftmost_longest(work->dfa(), text, from);
    if (!whole.matched() || (!wants_groups && syntax_.options.syntax != RegexSyntax::Perl)) {
      return report_match(whole, groups);
    }
    work->dissect(text, whole, groups);
    return true;
  }

  RegexSpan find_line(std::string_view lines, size_t from) const override {
    if (from >= lines.size() || !wants_table(lines.size() - from)) return Regex::find_line(lines, from);
    const Lease work(idle_, program_);
    Dfa& dfa = work->dfa();
    while (filter_pays()) {
      const RegexSpan line = line_around(lines, from, required_.find(lines, from));
      if (!line.matched()) return line;
      skipped_ += line.begin - from;
      if (dfa.earliest_end(line.of(lines), 0) != kNowhere) return line;
      ++false_alarms_;
      from = line.end + 1;
      if (from >= lines.size()) return {};
    }
    return line_around(lines, from, work->earliest_end(lines, from));
  }

  // Hyperscan can take very long to compile, so it gets only small patterns whose table is small too.
  void expect(size_t bytes) const override {
    if (!Hyperscan::worthwhile(bytes, Hyperscan::Source::Expression)) return;
    if (required_.size() >= kTellingText || std::exchange(considered_, true)) return;
    if (program_.nullable || program_.has_assertions || program_.loops || program_.code.size() > kMostForHyperscan)
      return;
    const std::optional<String> source = exported(syntax_);
    const Lease work(idle_, program_);
    if (!source || !work->dfa().complete()) return;
    const std::string_view patterns[] = {*source};
    work->hyperscan.emplace(machine_, patterns, Hyperscan::Source::Expression);
    false_alarms_ = SIZE_MAX;
  }

 private:
  bool wants_table(size_t length) const {
    seen_ += length + 8;
    return seen_ > kBytesBeforeTable && !syntax_.has_back_references;
  }

  // Looking for the required text first is a loss if nearly every line has it.
  bool filter_pays() const { return required_.size() > 0 && false_alarms_ < 256 + skipped_ / 32; }

  RegexSpan leftmost_longest(Dfa& dfa, std::string_view text, size_t from) const {
    size_t wasted = 0;
    bool sure = false;
    for (size_t at = from;;) {
      const size_t start = program_.next_start(text, at);
      if (!program_.anchored && at < text.size()) owe_bytes(std::min(start, text.size()) - at, price::kByteLoop);
      if (start == kNowhere) return {};
      const size_t end = dfa.longest_end(text, start);
      if (end != kNowhere) return {start, end};
      at = program_.after_character(text, start);
      // Trying each start in turn is quadratic at worst, so first make sure that there is a match to find.
      wasted += dfa.reached() - start + 8;
      if (sure || wasted < kShortSubject || at > text.size() || program_.anchored) continue;
      if (dfa.earliest_end(text, at) == kNowhere) return {};
      sure = true;
    }
  }

  Machine& machine_;
  const Syntax syntax_;
  const Program program_;
  const Literal required_;
  mutable std::unique_ptr<Workspace> idle_;
  mutable bool considered_ = false;  // for Hyperscan
  mutable size_t seen_ = 0;
  mutable size_t skipped_ = 0;
  mutable size_t false_alarms_ = 0;
};

}  // namespace

Ref<Regex> literal_regex(std::string_view text, bool ignore_case) { return make<LiteralRegex>(text, ignore_case); }

Ref<Regex> tree_regex(Machine& machine, Syntax syntax) {
  const RequiredText required = required_text(syntax);
  if (required.whole && syntax.groups == 0) return literal_regex(required.text, syntax.options.ignore_case);
  return make<TreeRegex>(machine, std::move(syntax), required.text);
}

}  // namespace fuelsh::re
