// Where split's pieces go: files named xaa, xab..., or a command for each.
#pragma once

#include "builtins/support/utility.h"

namespace fuelsh {

struct PieceOptions {
  std::string_view prefix = "x";
  std::string_view alphabet = "abcdefghijklmnopqrstuvwxyz";
  std::string_view first_suffix;
  uint64_t suffix_length = 0;  // 0 lets it grow as needed
  OptionValue extension;
  OptionValue filter;
  bool verbose = false;
};

class Pieces {
 public:
  // `input` is the inode that must not be overwritten. `count` is how many pieces there will be, or 0 if not known.
  Pieces(Process& process, const PieceOptions& options, InodeNumber input, uint64_t count);

  // Adds to the current piece, which it starts if need be. An empty write starts one too.
  void write(const Bytes& bytes);
  void end_piece();
  // Whether nothing has failed.
  bool ok() const { return process_.status() == 0 && filter_status_ == 0; }
  Status status() const { return filter_status_ != 0 ? filter_status_ : process_.status(); }

 private:
  bool advance_suffix();
  void start_piece();
  void run_filter();

  Process& process_;
  const PieceOptions& options_;
  InodeNumber input_;
  String stem_;
  String suffix_;
  String name_;
  Ref<Stream> file_;
  Bytes for_filter_;
  Status filter_status_ = 0;
  bool grows_ = false;
  bool in_piece_ = false;
};

}  // namespace fuelsh
