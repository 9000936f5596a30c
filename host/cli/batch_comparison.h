// Whether a line that a file of results holds came from the job that has just given this result.
#pragma once

#include <string_view>

namespace fuelsh::cli {

// For a line that was cut short, of which only the start can be compared.
bool starts_alike(std::string_view old_line, std::string_view result);
bool have_same_id(std::string_view old_line, std::string_view result);
// The host ended the job, by its timeout or otherwise, so another run need not agree.
bool may_not_repeat(std::string_view result);
// But for the time that each took.
bool are_same(std::string_view old_line, std::string_view result);
// But for what a new release changes in any result: the bills, where a limit falls, and what is listed as lacking.
bool are_same_but_for_bills(std::string_view old_line, std::string_view result);

}  // namespace fuelsh::cli
