// Unicode's properties of characters, as \p{...} and \X ask for them.
#pragma once

#include <optional>

#include "runtime/base/text.h"
#include "runtime/base/value.h"

namespace fuelsh::re {

// A bit for each general category.
using Categories = uint32_t;
inline constexpr Categories kAllCategories = (1U << 30) - 1;

Categories category_of(char32_t code);
// The categories with any of these names, such as "L Nd". Nothing if one is unknown.
std::optional<Categories> categories_named(std::string_view names);
bool is_unicode_word(char32_t code);
// The length of the cluster that a reader takes for one character, at the start of `text` (not empty).
size_t grapheme_length(std::string_view text, bool utf8);

// A script, or any other property that is not a general category.
class Property : public Counted {
 public:
  // Null if there is none of that name.
  static Ref<Property> named(std::string_view name);

  virtual ~Property() = default;
  virtual bool has(char32_t code) const = 0;
};

}  // namespace fuelsh::re
