// Picks, search by search, the cheapest way to match a parsed pattern.
#include <memory>

#include "runtime/regex/backtracker.h"
#include "runtime/regex/dfa.h"
#include "runtime/regex/engines.h"
#include "runtime/regex/export.h"
#include "runtime/regex/hyperscan.h"
#include "runtime/regex/literal.h"
#include "runtime/regex/quick_matcher.h"

namespace fuelsh::re {
namespace {

// Until a pattern has seen this many bytes, a table would cost more than it saves.
constexpr size_t kBytesBeforeTable = 1024;
// Up to this length, groups are found without first asking the table where the match lies.
constexpr size_t kShortSubject = 64;
// From this length, the table rules text out before Perl syntax backtracks through it.
constexpr size_t kLongSubject = 256;
// Required text this long skips lines as fast as Hyperscan would.
constexpr size_t kTellingText = 3;
constexpr size_t kMostForHyperscan = 128;
constexpr size_t kMostKeptNodes = 256;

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
  void start_afresh() const override { literal_.start_afresh(); }
  const BytePattern* as_bytes() const override {
    if (literal_.size() != 1) return nullptr;
    if (!as_bytes_) as_bytes_ = std::make_unique<BytePattern>(literal_.first_bytes());
    return as_bytes_.get();
  }

 private:
  Literal literal_;
  mutable std::unique_ptr<BytePattern> as_bytes_;
};

// What a search changes. A search may give way to another task, which may use the same pattern.
struct Workspace : Allocated {
  explicit Workspace(const Program& code) : program(code), backtracker(code) {}

  Dfa& dfa() {
    if (!table) table = std::make_unique<Dfa>(program);
    return *table;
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
  std::unique_ptr<Dfa> table;
  std::optional<Hyperscan> hyperscan;
  std::optional<size_t> required_at;  // where the last search found the required text
  bool backtracked = false;           // whether the backtracker made the last search
  bool slow_starts = false;           // whether the table proved slow at finding where matches start in its text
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

  Workspace& operator*() const { return *held_; }
  Workspace* operator->() const { return held_.get(); }

 private:
  std::unique_ptr<Workspace>& idle_;
  std::unique_ptr<Workspace> held_;
};

class TreeRegex final : public Regex {
 public:
  TreeRegex(Kernel& kernel, Syntax syntax, const RequiredTexts& texts)
      : kernel_(kernel),
        syntax_(std::move(syntax)),
        program_(syntax_, texts),
        required_(texts.longest.text, texts.longest.folded),
        leads_(program_.lead.size() >= std::min(required_.size(), kTellingText + 1) && required_.size() > 0 &&
               !program_.has_verbs && !program_.line_anchored) {
    if (syntax_.nodes.size() > kMostKeptNodes) syntax_.nodes = {};
  }

  size_t group_count() const override { return syntax_.groups; }
  std::string_view group_name(size_t group) const override {
    return group < syntax_.names.size() ? syntax_.names[group] : std::string_view();
  }

  bool search(std::string_view text, size_t from, std::span<RegexSpan> groups) const override {
    return from <= text.size() && search_from(text, from, groups, false);
  }
  bool search_onward(std::string_view text, size_t from, std::span<RegexSpan> groups) const override {
    return from <= text.size() && search_from(text, from, groups, true);
  }

  RegexSpan find_line(std::string_view lines, size_t from) const override {
    learned_.line = {};
    if (from >= lines.size() || !wants_table(lines.size() - from)) return Regex::find_line(lines, from);
    while (from < lines.size()) {
      const bool filters = filter_pays();
      if (is_quick_for_lines(filters)) {
        RegexSpan match;
        const Answer answer = quick_->search(lines, from, {&match, 1});
        if (answer == Answer::No) return {};
        if (answer == Answer::Yes) return line_of_match(lines, from, match);
      }
      const size_t hit = filters ? required_.find(lines, from) : Lease(idle_, program_)->earliest_end(lines, from);
      const RegexSpan line = line_around(lines, from, hit);
      if (!line.matched() || (!filters && program_.exact)) return line;
      if (filters) learned_.skipped += line.begin - from;
      else
        learned_.let_through +=
            static_cast<int64_t>(line.end - line.begin) - 2 * static_cast<int64_t>(line.begin - from);
      const bool at_lead = filters && program_.lead.size() == required_.size() && program_.lead_offset == 0;
      if (confirm(line.of(lines), at_lead && program_.exact ? hit - line.begin : 0)) return line;
      ++learned_.false_alarms;
      from = line.end + 1;
    }
    return {};
  }

  const BytePattern* as_bytes() const override {
    return quick_ && quick_->plan().as_bytes ? &*quick_->plan().as_bytes : nullptr;
  }

  void start_afresh() const override {
    learned_ = {};
    required_.start_afresh();
    program_.lead.start_afresh();
    program_.filter.reset();
    quick_.reset();
    if (!idle_) return;
    idle_->next_idle.reset();
    idle_->table.reset();
    idle_->hyperscan.reset();
    idle_->backtracker.shrink();
  }

  // Hyperscan can take very long to compile, so it gets only small patterns whose table is small too.
  void expect(size_t bytes) const override {
    if (!Hyperscan::worthwhile(bytes, Hyperscan::Source::Expression)) return;
    if (required_.size() >= kTellingText || std::exchange(learned_.considered, true)) return;
    if (program_.nullable || program_.has_assertions || program_.loops || program_.code.size() > kMostForHyperscan)
      return;
    const std::optional<String> source = exported(syntax_);
    const Lease work(idle_, program_);
    if (!source || !work->dfa().complete()) return;
    const std::string_view patterns[] = {*source};
    work->hyperscan.emplace(kernel_, patterns, Hyperscan::Source::Expression);
    learned_.false_alarms = SIZE_MAX;
  }

 private:
  using Answer = QuickMatcher::Answer;

  struct Learned {
    size_t seen = 0;  // bytes
    size_t skipped = 0;
    size_t false_alarms = 0;
    int64_t let_through = 0;  // bytes that an inexact table could not rule out, less twice those that it could
    bool was_quick = false;   // the last search left no notes for the next
    bool considered = false;  // for Hyperscan
    std::string_view line;    // that find_line has just given, if it knows the first match there
    RegexSpan match;
  };

  bool wants_table(size_t length) const {
    if (learned_.seen > kBytesBeforeTable) return true;
    learned_.seen += length + 8;
    if (learned_.seen <= kBytesBeforeTable) return false;
    program_.filter = StartFilter::for_program(program_);
    quick_ = QuickMatcher::for_program(program_);
    return true;
  }

  // A table can say only whether there is a match, and of an inexact program not even that.
  bool is_quick(bool wants_place) const {
    return quick_ && quick_->has_credit() && (wants_place || !program_.exact || quick_->beats_table());
  }
  bool is_quick_for_lines(bool filters) const {
    constexpr int64_t kTableIsUseless = 4096;
    if (!is_quick(false) || learned_.considered) return false;
    if (filters) return leads_ && program_.lead.size() == required_.size();
    return quick_->beats_table() || learned_.let_through > kTableIsUseless;
  }

  RegexSpan line_of_match(std::string_view lines, size_t from, RegexSpan match) const {
    const RegexSpan line = line_around(lines, from, match.end);
    learned_.line = line.of(lines);
    learned_.match = {match.begin - line.begin, match.end - line.begin};
    return line;
  }

  // Looking for the required text first is a loss if nearly every line has it, unless the table would not settle more.
  bool filter_pays() const {
    if (!program_.exact && required_.size() >= kTellingText) return true;
    return required_.size() > 0 && learned_.false_alarms < 256 + learned_.skipped / 32;
  }

  // Where Perl syntax must backtrack in any case, grep -o then need not find the first match again.
  bool confirm(std::string_view line, size_t start) const {
    const std::span<RegexSpan> match(&learned_.match, syntax_.is_perl() ? 1 : 0);
    const Answer answer = is_quick(false) ? quick_->search(line, start, match) : Answer::GaveUp;
    if (answer == Answer::No) return false;
    if (answer == Answer::GaveUp) {
      const Lease work(idle_, program_);
      if (program_.exact && !(syntax_.is_perl() && leads_)) return work->dfa().earliest_end(line, start) != kNowhere;
      if (!work->backtracker.search(line, start, match)) return false;
    }
    if (!match.empty()) learned_.line = line;
    return true;
  }

  bool checks_required_text() const {
    return required_.size() > 0 && !leads_ && !program_.anchored &&
           !(program_.line_anchored && syntax_.options.by_line);
  }

  bool has_required_text(Workspace& work, std::string_view text, size_t from, bool onward) const {
    if (!checks_required_text()) return true;
    from -= std::min(from, syntax_.reach_back);
    if (!onward || !work.required_at || *work.required_at < from) work.required_at = required_.find(text, from);
    return work.required_at != kNowhere;
  }

  [[gnu::always_inline]] bool search_from(std::string_view text, size_t from, std::span<RegexSpan> groups,
                                          bool onward) const {
    const std::string_view known = std::exchange(learned_.line, {});
    const bool was_quick = std::exchange(learned_.was_quick, true);
    if (!known.empty() && known.data() == text.data() && known.size() == text.size() && from == 0 && groups.size() == 1)
      return report_match(learned_.match, groups);
    if (wants_table(text.size() - from) && is_quick(!groups.empty())) {
      if (from == 0 && checks_required_text() && !quick_->plan().ends_text && required_.find(text, 0) == kNowhere)
        return false;
      if (const Answer answer = quick_->search(text, from, groups); answer != Answer::GaveUp)
        return answer == Answer::Yes;
    }
    learned_.was_quick = false;
    return search_in(text, from, groups, onward && !was_quick);
  }

  [[gnu::noinline]] bool search_in(std::string_view text, size_t from, std::span<RegexSpan> groups, bool onward) const {
    const Lease lease(idle_, program_);
    Workspace& work = *lease;
    const bool keeps_notes = std::exchange(work.backtracked, false) && onward;
    const auto backtrack = [&](size_t start) {
      work.backtracked = true;
      return work.backtracker.search(text, start, groups, keeps_notes);
    };
    work.slow_starts &= onward;
    if (!has_required_text(work, text, from, onward)) return false;
    const size_t length = text.size() - from;
    const bool wants_groups = groups.size() > 1 && syntax_.groups > 0;
    const bool direct = wants_groups && (length <= kShortSubject || (program_.anchored && length <= kBytesBeforeTable));
    if (learned_.seen <= kBytesBeforeTable || direct || work.slow_starts) return backtrack(from);
    if (groups.empty() && program_.exact) {
      const size_t start = leads_ ? program_.next_start(text, from) : from;
      return start != kNowhere && work.dfa().earliest_end(text, start) != kNowhere;
    }
    if (syntax_.is_perl() || !program_.exact) {
      const bool asks_table = length >= kLongSubject && !leads_ && !onward;
      return (!asks_table || work.dfa().earliest_end(text, from) != kNowhere) && backtrack(from);
    }
    const RegexSpan whole = leftmost_longest(work, text, from);
    if (whole.end == kNowhere) return whole.matched() && backtrack(whole.begin);
    if (!wants_groups) return report_match(whole, groups);
    work.backtracker.dissect(text, whole, groups);
    return true;
  }

  // Trying each start in turn is quadratic at worst. If that proves slow, this gives only the next start to try.
  RegexSpan leftmost_longest(Workspace& work, std::string_view text, size_t from) const {
    Dfa& dfa = work.dfa();
    size_t wasted = 0;
    bool sure = false;
    for (size_t at = from;;) {
      const size_t start = program_.next_start(text, at);
      if (start == kNowhere) return {};
      const size_t end = dfa.longest_end(text, start);
      wasted += dfa.reached() - (end == kNowhere ? start : end) + 8;
      work.slow_starts = wasted > 4 * kBytesBeforeTable + 32 * ((end == kNowhere ? start : end) - from);
      if (end != kNowhere) return {start, end};
      at = program_.after_character(text, start);
      if (wasted < kShortSubject || at > text.size() || program_.anchored) continue;
      if (!std::exchange(sure, true) && dfa.earliest_end(text, at) == kNowhere) return {};
      if (work.slow_starts) return {at, kNowhere};
    }
  }

  Kernel& kernel_;
  Syntax syntax_;  // which keeps its nodes only if they are few enough for a plan, or for Hyperscan
  const Program program_;
  const Literal required_;
  const bool leads_;  // the program's lead serves as the required text
  mutable std::unique_ptr<Workspace> idle_;
  mutable std::unique_ptr<QuickMatcher> quick_;
  mutable Learned learned_;
};

}  // namespace

Ref<Regex> literal_regex(std::string_view text, bool ignore_case) { return make<LiteralRegex>(text, ignore_case); }

Ref<Regex> tree_regex(Kernel& kernel, Syntax syntax) {
  const RequiredTexts texts = required_texts(syntax);
  if (texts.whole && syntax.groups == 0) return literal_regex(texts.longest.text, texts.longest.folded);
  return make<TreeRegex>(kernel, std::move(syntax), texts);
}

}  // namespace fuelsh::re
