// curl's -w.
#pragma once

#include "builtins/net/curl/options.h"
#include "builtins/net/transfer.h"

namespace fuelsh::net {

// What became of one URL, besides its last exchange.
struct CurlSummary {
  String url;  // as it was given
  size_t number = 0;
  String filename;
  CurlError error;
  Nanoseconds time = 0;  // by the sandbox's clock
  uint64_t header_bytes = 0;
  uint64_t request_bytes = 0;
  uint64_t downloaded = 0;
  int64_t connections = 0;
};

void write_out(Process& process, std::string_view format, const CurlSummary& summary, const Transfer& transfer);

}  // namespace fuelsh::net
