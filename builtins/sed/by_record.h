// With -z, the M flag puts ^ and $ beside each NUL: the pattern is matched against one record at a time.
#pragma once

#include <algorithm>

#include "runtime/regex/regex.h"

namespace fuelsh::sed {

class ByRecord final : public Regex {
 public:
  explicit ByRecord(Ref<Regex> inner) : inner_(std::move(inner)) {}

  size_t group_count() const override { return inner_->group_count(); }

  bool search(std::string_view text, size_t from, std::span<RegexSpan> groups) const override {
    const size_t start = from == 0 ? 0 : text.rfind('\0', from - 1) + 1;
    charge_bytes(from - start, price::kByteLoop);
    enter(text, start);
    return search_onward(text, from, groups);
  }

  bool search_onward(std::string_view text, size_t from, std::span<RegexSpan> groups) const override {
    for (; from <= text.size(); from = record_.end + 1) {
      while (from > record_.end) enter(text, record_.end + 1);
      const size_t start = record_.begin;
      if (!inner_->search(record_.of(text), from - start, groups)) continue;
      for (RegexSpan& group : groups) {
        if (group.matched()) group = {start + group.begin, start + group.end};
      }
      return true;
    }
    return false;
  }

 private:
  void enter(std::string_view text, size_t start) const {
    record_ = {start, std::min(text.find('\0', start), text.size())};
    charge(price::kItem + current_meter->fuel_for(record_.end - start, price::kCopy));
  }

  Ref<Regex> inner_;
  mutable RegexSpan record_;  // that of the last search
};

}  // namespace fuelsh::sed
