// multipart/form-data (RFC 7578).
#pragma once

#include "runtime/net/network.h"

namespace fuelsh::net {

struct Part {
  String name;
  Bytes content;
  std::optional<String> filename;
  String type;  // none if empty
};

// Sets the body and its Content-Type. No name, type or content can start a header or a part of its own.
void set_multipart_body(Process& process, Request& request, const Vector<Part>& parts);

}  // namespace fuelsh::net
