// HTTPie's request items: Name:value, name==query, name=text, name:=json and name@file.
#pragma once

#include "runtime/net/network.h"

namespace fuelsh::net {

enum class BodyStyle : uint8_t { Unsaid, Json, Form, Multipart };

// Adds the items' query, headers and body to the request, and the headers that the body calls for. With no data among
// them, the body is `raw`, or else standard input if `may_read_input` and it is not empty. False after saying what is
// wrong.
bool apply_items(Process& process, Operands items, BodyStyle style, std::optional<std::string_view> raw,
                 bool may_read_input, Request& request);

}  // namespace fuelsh::net
