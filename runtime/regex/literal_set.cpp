// Many fixed strings at once, by Aho and Corasick's automaton.
#include <algorithm>
#include <memory>

#include "runtime/base/sort.h"
#include "runtime/base/string_map.h"
#include "runtime/regex/engines.h"
#include "runtime/regex/hyperscan.h"
#include "runtime/regex/literal.h"
#include "runtime/regex/start_filter.h"
#include "runtime/regex/word_filter.h"

namespace fuelsh::re {
namespace {

class LineSet final : public Regex {
 public:
  explicit LineSet(std::span<const std::string_view> lines) {
    for (const std::string_view line : lines) {
      charge(4 * price::kItem);
      lines_[line] = true;
    }
  }

  size_t group_count() const override { return 0; }
  bool search(std::string_view text, size_t from, std::span<RegexSpan> groups) const override {
    for (size_t end = 0; from <= text.size(); from = end + 1) {
      end = std::min(text.find('\n', from), text.size());
      charge(2 * price::kItem + current_meter->fuel_for(end - from, price::kScan));
      const bool whole = from == 0 || text[from - 1] == '\n';
      if (whole && lines_.find(text.substr(from, end - from)) != nullptr) return report_match({from, end}, groups);
    }
    return false;
  }

 private:
  StringMap<bool> lines_;
};

class LiteralSet final : public Regex {
 public:
  LiteralSet(Kernel& kernel, std::span<const std::string_view> texts, const RegexOptions& options)
      : kernel_(kernel), options_(options) {
    for (const std::string_view text : texts) all_.append(text);
    charge_bytes(all_.size(), price::kHeavy);
    for (char& c : all_) {
      if (options.ignore_case) c = to_lower(c);
      uint8_t& column = column_[static_cast<uint8_t>(c)];
      if (column == 0) column = columns_++;
      if (options.ignore_case) column_[static_cast<uint8_t>(to_upper(c))] = column;
    }
    size_t offset = 0;
    for (const std::string_view text : texts) {
      texts_.push_back(std::string_view(all_).substr(offset, text.size()));
      offset += text.size();
    }
    merge_sort(texts_, [](std::string_view a, std::string_view b) {
      charge(price::kItem + current_meter->fuel_for(std::min(a.size(), b.size()), price::kCopy));
      return a < b;
    });
    build();
    if (options.whole_word) words_ = WordFilter::for_texts(texts_);
    if (!words_) filter_ = StartFilter::for_texts(texts_, options.ignore_case);
  }

  size_t group_count() const override { return 0; }

  bool search(std::string_view text, size_t from, std::span<RegexSpan> groups) const override {
    for (size_t at = from; words_; ++at) {
      if ((at = words_->next_start(text, at)) == kNowhere) return false;
      if (const size_t stop = longest_end(text, at); stop != kNowhere) return report_match({at, stop}, groups);
    }
    // No match starts more than the longest string's length before the first end.
    for (size_t at = from; at < text.size();) {
      const size_t end = earliest_end(text, at);
      if (end == kNowhere) break;
      if (groups.empty() && !options_.whole_word) return true;
      for (at = std::max(at, end - std::min(end, longest_)); at < end; ++at) {
        if (const size_t stop = longest_end(text, at); stop != kNowhere) return report_match({at, stop}, groups);
      }
    }
    return false;
  }

  RegexSpan find_line(std::string_view lines, size_t from) const override {
    if (!options_.whole_word) return line_around(lines, from, earliest_end(lines, from));
    RegexSpan match[1];
    search(lines, from, match);
    return line_around(lines, from, match[0].end);
  }

  void expect(size_t bytes) const override {
    constexpr size_t kMostText = 32 << 10;
    const auto source = options_.ignore_case ? Hyperscan::Source::CaselessLiterals : Hyperscan::Source::Literals;
    if (hyperscan_ || words_ || !Hyperscan::worthwhile(bytes, source) || all_.size() > kMostText || longest_ > 256)
      return;
    if (table_.size() < nodes_.size() * columns_) return;
    hyperscan_ = std::make_unique<Hyperscan>(kernel_, texts_, source);
  }

 private:
  // Nodes are in order of depth, and those near the root have rows in the table. An entry is the offset that its
  // node's row has, or would have.
  static constexpr size_t kMostEntries = 1 << 19;
  static constexpr uint32_t kMatched = 1U << 31;

  struct Node {
    uint32_t first_child = 0;
    uint32_t fallback = 0;  // the longest proper suffix that is also a node
    uint8_t children = 0;
    uint8_t column = 0;
    bool terminal = false;
    bool matched = false;  // it or a suffix is terminal
  };

  uint32_t child(uint32_t parent, uint8_t column) const {
    const Node& node = nodes_[parent];
    owe(2 * price::kStep + node.children / 2);
    for (uint32_t index = node.first_child; index < node.first_child + node.children; ++index) {
      if (nodes_[index].column == column) return index;
    }
    return 0;
  }

  uint32_t entry_of(uint32_t node) const { return node * columns_ | (nodes_[node].matched ? kMatched : 0); }

  uint32_t step(uint32_t node, uint8_t column) const {
    for (; size_t{node} * columns_ >= table_.size(); node = nodes_[node].fallback) {
      owe(price::kItem);
      if (const uint32_t next = child(node, column)) return entry_of(next);
    }
    return table_[node * columns_ + column];
  }

  void build() {
    struct Branch {  // the sorted strings that lead to a node
      uint32_t first;
      uint32_t last;
    };
    if (all_.size() >= kMatched / columns_) trap(TrapKind::Memory);
    nodes_.reserve(all_.size() + 1);
    nodes_.resize(1);
    table_.reserve(std::min(kMostEntries, (all_.size() + 1) * columns_));
    Vector<Branch> level{{0, static_cast<uint32_t>(texts_.size())}};
    Vector<Branch> next_level;
    for (uint32_t node = 0; !level.empty(); level.swap(next_level), ++longest_) {
      next_level.clear();
      for (auto [first, last] : level) {
        charge(2 * price::kAllocation + last - first);
        nodes_[node].first_child = static_cast<uint32_t>(nodes_.size());
        while (first < last && texts_[first].size() == longest_) ++first;
        while (first < last) {
          const std::string_view text = texts_[first];
          const uint32_t start = first;
          while (first < last && texts_[first][longest_] == text[longest_]) ++first;
          next_level.push_back({start, first});
          add_child(node, column_[static_cast<uint8_t>(text[longest_])], text.size() == longest_ + 1);
        }
        add_row(node++);
      }
    }
  }

  void add_child(uint32_t parent, uint8_t column, bool terminal) {
    const uint32_t fallback = parent == 0 ? 0 : (step(nodes_[parent].fallback, column) & ~kMatched) / columns_;
    ++nodes_[parent].children;
    nodes_.push_back({0, fallback, 0, column, terminal, terminal || nodes_[fallback].matched});
  }

  void add_row(uint32_t index) {
    const size_t row = table_.size();
    if (row + columns_ > kMostEntries) return;
    const Node& node = nodes_[index];
    owe(columns_ / 2);
    table_.resize(row + columns_);
    if (index > 0) std::copy_n(&table_[size_t{node.fallback} * columns_], columns_, &table_[row]);
    for (uint32_t next = node.first_child; next < node.first_child + node.children; ++next) {
      table_[row + nodes_[next].column] = entry_of(next);
    }
  }

  size_t earliest_end(std::string_view text, size_t from) const {
    const auto pay = [](size_t bytes) { charge(price::kItem + current_meter->fuel_for(2 * bytes, price::kByteLoop)); };
    if (from >= text.size()) return kNowhere;
    if (const std::optional<size_t> end = hyperscan_ ? hyperscan_->earliest_end(text, from, false) : std::nullopt) {
      pay(std::min(*end, text.size()) - from);
      return *end;
    }
    const uint32_t* const table = table_.data();
    const size_t entries = table_.size();
    size_t entry = 0;
    for (size_t at = from; at < text.size(); from = at) {
      const size_t stop = std::min(text.size(), at + kBytesPerBill);
      const bool skips = filter_ && filter_->pays();
      while (at < stop && entry < kMatched) {
        if (skips && entry == 0 && filter_->pays() && (at = filter_->skip(text, at, stop)) == stop) break;
        const uint8_t column = column_[static_cast<uint8_t>(text[at++])];
        entry = entry < entries ? table[entry + column] : step(static_cast<uint32_t>(entry) / columns_, column);
      }
      pay(at - from);
      if (entry >= kMatched) return at;
    }
    return kNowhere;
  }

  size_t longest_end(std::string_view text, size_t at) const {
    charge(price::kItem);
    if (options_.whole_word && side_before(text, at, alphabet_) == Side::Word) return kNowhere;
    size_t end = kNowhere;
    for (uint32_t node = 0; at < text.size();) {
      node = child(node, column_[static_cast<uint8_t>(text[at++])]);
      if (node == 0) break;
      if (nodes_[node].terminal && !(options_.whole_word && side_after(text, at, alphabet_) == Side::Word)) end = at;
    }
    return end;
  }

  Kernel& kernel_;
  const RegexOptions options_;
  const Alphabet alphabet_ = options_.utf8 ? Alphabet::LocaleWords : Alphabet::Bytes;
  String all_;
  Vector<std::string_view> texts_;
  std::array<uint8_t, 256> column_{};  // 0 for bytes that no string has, as none has a newline
  uint32_t columns_ = 1;
  size_t longest_ = 0;
  Vector<Node> nodes_;
  Vector<uint32_t> table_;
  std::unique_ptr<StartFilter> filter_;
  std::unique_ptr<WordFilter> words_;
  mutable std::unique_ptr<Hyperscan> hyperscan_;
};

}  // namespace

Ref<Regex> literal_set(Kernel& kernel, std::span<const std::string_view> texts, const RegexOptions& options) {
  if (!options.by_line) return nullptr;
  if (options.whole_line && !options.ignore_case) return make<LineSet>(texts);
  if (options.whole_line || std::ranges::any_of(texts, &std::string_view::empty)) return nullptr;
  return make<LiteralSet>(kernel, texts, options);
}

}  // namespace fuelsh::re
