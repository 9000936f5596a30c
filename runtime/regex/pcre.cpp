#include "runtime/regex/pcre.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <memory>

#include "runtime/base/fresh_memory.h"
#include "runtime/base/recursion.h"
#include "runtime/base/unicode.h"
#include "runtime/regex/syntax.h"

namespace fuelsh::re {
namespace {

// Nothing may be thrown through PCRE2, so a block that does not fit is refused, and the trap comes afterwards.
constexpr size_t kBlockHeader = 16;

void* allocate_block(size_t bytes, void* /*context*/) {
  bytes += kBlockHeader;
  if (bytes > current_meter->memory_room()) return nullptr;
  // Rounded up, since its contexts are a few words larger where it is built with a JIT, and fuel must not differ.
  owe_bytes((bytes | 255) + 1, price::kCopy);
  auto* block = static_cast<size_t*>(allocate_priced(bytes));
  *block = bytes;
  return reinterpret_cast<char*>(block) + kBlockHeader;
}

void free_block(void* memory, void* /*context*/) {
  if (memory == nullptr) return;
  auto* block = reinterpret_cast<size_t*>(static_cast<char*>(memory) - kBlockHeader);
  deallocate(block, *block);
}

template <auto Free>
struct Freer {
  void operator()(auto* object) const { Free(object); }
};
template <class T, auto Free>
using Owned = std::unique_ptr<T, Freer<Free>>;

template <class T>
T* or_trap(T* object) {
  if (object == nullptr) trap(TrapKind::Memory);
  return object;
}

PCRE2_SPTR units(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data()); }

// One call of pcre2_match, which is given up when it has used its allowance.
struct Attempt {
  int64_t allowance;
  int64_t item_price;
  bool has_back_references;
  size_t position;
  size_t start = position;
  int64_t used = 0;
};

int count_item(pcre2_callout_block* block, void* context) {
  Attempt& attempt = *static_cast<Attempt*>(context);
  const size_t at = block->current_position;
  size_t bytes = at > attempt.position ? at - attempt.position : 0;
  for (size_t group = 1; attempt.has_back_references && group < block->capture_top; ++group) {
    bytes += (block->offset_vector[2 * group + 1] - block->offset_vector[2 * group]) / 2;
  }
  attempt.position = at;
  attempt.start = block->start_match;
  attempt.used += attempt.item_price + static_cast<int64_t>(bytes / 2);
  return attempt.used > attempt.allowance ? PCRE2_ERROR_CALLOUT : 0;
}

// One item may read this far and then fail, unseen by any callout: the largest count, or the longest class.
size_t most_hidden_work(std::string_view pattern) {
  size_t most = 0;
  size_t count = 0;
  size_t class_start = kNowhere;
  bool in_count = false;
  for (size_t at = 0; at < pattern.size(); ++at) {
    const char c = pattern[at];
    count = in_count && is_digit(c) ? std::min<size_t>(count * 10 + (c - '0'), UINT16_MAX) : 0;
    in_count = c == '{' || (in_count && is_digit(c));
    if (c == '[' && class_start == kNowhere) class_start = at;
    if (c == ']' && class_start != kNowhere) most = std::max(most, (at - std::exchange(class_start, kNowhere)) / 2);
    most = std::max(most, count);
  }
  return most;
}

class PcreRegex final : public Regex {
 public:
  String compile(std::string_view pattern, const RegexOptions& options) {
    if (pattern.size() > kLargestPattern) return String(kTooBig);
    // Checking the names of groups against each other is quadratic.
    const auto size = static_cast<int64_t>(pattern.size());
    charge(3 * price::kProgram + size * 4 * price::kItem + size * size / 256);
    memory_.reset(or_trap(pcre2_general_context_create(allocate_block, free_block, nullptr)));
    const Owned<pcre2_compile_context, pcre2_compile_context_free> context(
        or_trap(pcre2_compile_context_create(memory_.get())));
    pcre2_set_parens_nest_limit(context.get(), kDeepestGroup);
    int error = 0;
    size_t offset = 0;
    with_stack_room([&] {
      code_.reset(pcre2_compile(units(pattern), pattern.size(), flags_for(options), &error, &offset, context.get()));
    });
    if (!code_) return describe_error(error);
    utf8_ = options.utf8;
    resumable_ = pattern.find("\\G") == kNowhere && pattern.find("\\K") == kNowhere;
    item_price_ = price::kItem + static_cast<int64_t>(group_count() / 8 + most_hidden_work(pattern) / 4);
    has_back_references_ = info<uint32_t>(PCRE2_INFO_BACKREFMAX) > 0;
    return {};
  }

  size_t group_count() const override { return info<uint32_t>(PCRE2_INFO_CAPTURECOUNT); }

  std::string_view group_name(size_t group) const override {
    const auto* entry = info<PCRE2_SPTR>(PCRE2_INFO_NAMETABLE);
    for (auto left = info<uint32_t>(PCRE2_INFO_NAMECOUNT); left > 0; --left) {
      owe(price::kItem);
      if (entry[0] * 256U + entry[1] == group) return reinterpret_cast<const char*>(entry + 2);
      entry += info<uint32_t>(PCRE2_INFO_NAMEENTRYSIZE);
    }
    return {};
  }

  bool search(std::string_view text, size_t from, std::span<RegexSpan> groups) const override {
    if (from > text.size()) return false;
    // PCRE2 checks the encoding of all the rest of the text at each call.
    charge(4 * price::kItem + current_meter->fuel_for(text.size() - from, utf8_ ? price::kByteLoop : price::kScan));
    if (!results_) {
      matching_.reset(or_trap(pcre2_match_context_create(memory_.get())));
      pcre2_set_match_limit(matching_.get(), UINT32_MAX);
      pcre2_set_depth_limit(matching_.get(), UINT32_MAX);
      results_.reset(or_trap(pcre2_match_data_create_from_pattern(code_.get(), memory_.get())));
    }
    const int count = match_in_instalments(text, from);
    if (count == PCRE2_ERROR_NOMATCH) return false;
    if (count < 0) trap(count == PCRE2_ERROR_NOMEMORY ? TrapKind::Memory : TrapKind::Depth);
    const size_t* offsets = pcre2_get_ovector_pointer(results_.get());
    for (size_t group = 0; group < groups.size(); ++group) {
      groups[group] =
          group < static_cast<size_t>(count) ? RegexSpan{offsets[2 * group], offsets[2 * group + 1]} : RegexSpan{};
    }
    return true;
  }

 private:
  static constexpr uint32_t kDeepestGroup = 40;  // compiling recurses on the stack

  static uint32_t flags_for(const RegexOptions& options) {
    uint32_t flags = PCRE2_AUTO_CALLOUT | PCRE2_DUPNAMES | PCRE2_NEVER_BACKSLASH_C;
    if (options.ignore_case) flags |= PCRE2_CASELESS;
    if (options.utf8) flags |= PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | (options.unicode_classes ? PCRE2_UCP : 0);
    if (options.multiline) flags |= PCRE2_MULTILINE | PCRE2_ALT_CIRCUMFLEX;
    if (options.dot_all) flags |= PCRE2_DOTALL;
    if (options.free_spacing) flags |= PCRE2_EXTENDED;
    return flags;
  }

  static String describe_error(int error) {
    if (error == PCRE2_ERROR_HEAP_FAILED) trap(TrapKind::Memory);
    if (error == PCRE2_ERROR_PATTERN_TOO_LARGE) return String(kTooBig);
    PCRE2_UCHAR message[256];
    pcre2_get_error_message(error, message, sizeof message);
    return reinterpret_cast<const char*>(message);
  }

  template <class T>
  T info(uint32_t what) const {
    T value{};
    pcre2_pattern_info(code_.get(), what, static_cast<void*>(&value));
    return value;
  }

  // A callout cannot pause or trap. So a long match is given up, paid for, and begun again from the start that it had
  // reached, with twice the allowance if that was no further.
  int match_in_instalments(std::string_view text, size_t from) const {
    int64_t prepaid = 0;
    for (int64_t allowance = 1 << 16;;) {
      Attempt attempt{allowance + static_cast<int64_t>(text.size() - from), item_price_, has_back_references_, from};
      pcre2_set_callout(matching_.get(), count_item, &attempt);
      const int result = pcre2_match(code_.get(), units(text), text.size(), from, 0, results_.get(), matching_.get());
      owe(std::max<int64_t>(attempt.used - prepaid, 0));
      if (result != PCRE2_ERROR_CALLOUT) return result;
      const bool moved = resumable_ && attempt.start > from;
      if (moved) from = attempt.start;
      else allowance *= 2;
      prepaid = allowance;
      charge(prepaid);
    }
  }

  Owned<pcre2_general_context, pcre2_general_context_free> memory_;
  Owned<pcre2_code, pcre2_code_free> code_;
  mutable Owned<pcre2_match_context, pcre2_match_context_free> matching_;
  mutable Owned<pcre2_match_data, pcre2_match_data_free> results_;
  int64_t item_price_ = 0;
  bool utf8_ = false;
  bool resumable_ = false;  // \G and \K make a later start mean something else
  bool has_back_references_ = false;
};

}  // namespace

CompiledRegex pcre_regex(std::string_view pattern, const RegexOptions& options) {
  Ref<PcreRegex> regex = make<PcreRegex>();
  String error = regex->compile(pattern, options);
  if (!error.empty()) return {nullptr, std::move(error)};
  return {std::move(regex), {}};
}

}  // namespace fuelsh::re
