// What can be known of a Perl pattern only once all its groups have been read.
#pragma once

#include "runtime/regex/syntax.h"

namespace fuelsh::re {

// Gives each Back node its distance, and makes sure that no group calls itself before it has taken anything, and that
// the groups that are called do not bring the size past `largest`. Gives an error, or nothing.
std::string_view check_calls_and_look_behinds(Syntax& syntax, std::span<const NodeId> bodies,
                                              std::span<const NodeId> behinds, size_t largest);

}  // namespace fuelsh::re
