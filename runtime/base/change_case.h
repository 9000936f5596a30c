// Changing the case of text in bulk.
#pragma once

#include <string_view>

namespace fuelsh {

// A character may grow by half, and the last may reach past the bytes that were asked for.
constexpr size_t room_to_change_case(size_t bytes) { return bytes + bytes / 2 + 8; }

// Takes the characters that start in the first `most` bytes off `text`, and writes them in one case. Gives their end.
// Charges.
char* change_case(std::string_view& text, size_t most, bool upper, bool utf8, char* out);
// For ASCII letters alone. It may work in place, and charges nothing.
void change_ascii_case(std::string_view text, bool upper, char* out);

}  // namespace fuelsh
