#include "runtime/regex/properties.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstddef>

#include "runtime/base/recursion.h"
#include "runtime/base/unicode.h"

namespace fuelsh::re {
namespace {

// In the order of utf8proc_category_t.
constexpr std::string_view kCategoryNames = "cnlullltlmlomnmcmendnlnopcpdpspepipfposmscsksozszlzpcccfcsco";

// utf8proc knows no scripts, so PCRE2's tables are asked. All that it ever compiles is one \p{NAME}, and all that it
// matches is one character, so its work and its memory are small and known.
class PcreProperty final : public Property {
 public:
  bool compile(std::string_view name) {
    owe(5 * price::kProgram);
    const String pattern = "\\p{" + String(name) + "}";
    with_stack_room([&] {
      pcre2_general_context* const memory = pcre2_general_context_create(take_block, [](void*, void*) {}, this);
      int error = 0;
      size_t offset = 0;
      code_ = pcre2_compile(reinterpret_cast<PCRE2_SPTR>(pattern.data()), pattern.size(), PCRE2_UTF | PCRE2_ANCHORED,
                            &error, &offset, pcre2_compile_context_create(memory));
      results_ = pcre2_match_data_create(1, memory);
      matching_ = pcre2_match_context_create(memory);
      pcre2_set_heap_limit(matching_, 1);  // in KiB
    });
    return code_ != nullptr;
  }

  bool has(char32_t code) const override {
    current_meter->charge_keeping_turn(6 * price::kItem);
    std::array<utf8proc_uint8_t, 4> bytes{};
    const auto length = static_cast<size_t>(utf8proc_encode_char(static_cast<utf8proc_int32_t>(code), bytes.data()));
    return with_stack_room([&] { return pcre2_match(code_, bytes.data(), length, 0, 0, results_, matching_) > 0; });
  }

 private:
  static void* take_block(size_t bytes, void* owner) {
    auto& self = *static_cast<PcreProperty*>(owner);
    const size_t words = (bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    if (words > self.room_.size() - self.used_) return nullptr;
    return self.room_.data() + std::exchange(self.used_, self.used_ + words);
  }

  std::array<uint64_t, 512> room_{};  // all of PCRE2's blocks, which go with it
  size_t used_ = 0;
  pcre2_code* code_ = nullptr;
  pcre2_match_data* results_ = nullptr;
  pcre2_match_context* matching_ = nullptr;
};

}  // namespace

Categories category_of(char32_t code) { return 1U << utf8proc_category(static_cast<utf8proc_int32_t>(code)); }

std::optional<Categories> categories_named(std::string_view names) {
  Categories all = 0;
  while (!names.empty()) {
    const std::string_view name = names.substr(0, names.find(' '));
    names.remove_prefix(std::min(name.size() + 1, names.size()));
    owe(2 * price::kItem);
    Categories some = 0;
    for (size_t index = 0; !name.empty() && name.size() <= 2 && 2 * index < kCategoryNames.size(); ++index) {
      const bool second = name.size() == 1 || to_lower(name[1]) == kCategoryNames[2 * index + 1];
      if (to_lower(name[0]) == kCategoryNames[2 * index] && second) some |= 1U << index;
    }
    if (some == 0) return std::nullopt;
    all |= some;
  }
  return all;
}

bool is_unicode_word(char32_t code) {
  const utf8proc_category_t category = utf8proc_category(static_cast<utf8proc_int32_t>(code));
  return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_PC;
}

size_t grapheme_length(std::string_view text, bool utf8) {
  if (!utf8) return text.starts_with("\r\n") ? 2 : 1;
  utf8proc_int32_t state = 0;
  size_t length = 0;
  for (char32_t last = 0; length < text.size();) {
    charge(2 * price::kItem);
    const Character next = decode_utf8(text.substr(length));
    if (!next.valid()) break;
    const auto before = static_cast<utf8proc_int32_t>(std::exchange(last, next.code));
    if (length > 0 && utf8proc_grapheme_break_stateful(before, static_cast<utf8proc_int32_t>(last), &state)) break;
    length += next.length;
  }
  return length;
}

Ref<Property> Property::named(std::string_view name) {
  constexpr size_t kLongestName = 64;
  Ref<PcreProperty> property = make<PcreProperty>();
  if (name.size() > kLongestName || !property->compile(name)) return nullptr;
  return property;
}

}  // namespace fuelsh::re
