// Text and numbers, as a profile shows them to people.
#pragma once

#include <fuelsh/profile.hpp>
#include <string_view>

namespace fuelsh {

// Valid UTF-8 that a terminal or an XML parser only displays: control characters, marks that reorder text and stray
// bytes are spelt as in $'...', and tabs become spaces.
std::string printable(std::string_view text);
// The start of `text`, up to about this many bytes, and an ellipsis if there was more. No character is split.
std::string abridged(std::string_view text, size_t bytes);
std::string_view name_of(Profile::FrameKind kind);
// Sixteen hexadecimal digits that tell one text from another. They are stored, so they never change.
std::string fingerprint(std::string_view text);
// 1,234,567
std::string grouped(uint64_t number);
// 12.3%
std::string percentage(uint64_t part, uint64_t whole);
// `part` of `whole` on a scale from 0 to `full`, to the nearest step.
int scaled(uint64_t part, uint64_t whole, int full);

}  // namespace fuelsh
