// Reading, changing and deleting the parts of a value.
#pragma once

#include "builtins/jq/json.h"

namespace fuelsh::jq {

// A key is a string, a number, a slice {start, end}, or an array to search for.
Json index(const Json& value, const Json& key);
Json get_path(const Json& value, const Json& path);
// get_path, but leaves null behind where it can, so that the part has one holder.
Json take_path(Json& value, const Json& path);
Json set_path(Json value, const Json& path, Json part);
Json delete_paths(Json value, const Json& paths);

}  // namespace fuelsh::jq
