// The files that requests are read from and responses are saved in. "-" is standard input or output.
#pragma once

#include "runtime/net/network.h"

namespace fuelsh::net {

Result<Bytes> read_whole(Process& process, std::string_view path);
Errno write_whole(Process& process, std::string_view path, const Bytes& bytes, OpenMode mode = Open::Truncate);
// Makes the file the command's stderr.
Errno redirect_messages(Process& process, std::string_view path, OpenMode mode);
// 0 if it is missing.
uint64_t size_of_file(Process& process, std::string_view path);
// The first of PATH, PATH.1, PATH.2... that does not exist, with `mark` for the dot.
String unused_name(Process& process, std::string_view path, char mark = '.');

// Trimmed, without empty ones or a byte-order mark.
Vector<std::string_view> lines_in(std::string_view text);

// The name that Content-Disposition suggests, without its folders. Empty if there is none that is safe.
String suggested_name(const Response& response);
// By the name's extension. Empty if that is unknown.
std::string_view media_type_of(std::string_view name);

}  // namespace fuelsh::net
