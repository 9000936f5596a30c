// The values that a program is run on, from each file in turn.
#pragma once

#include "builtins/jq/natives.h"
#include "builtins/jq/settings.h"

namespace fuelsh::jq {

// Reads a whole file of another format: gives an array of its documents, or a failure.
using Decoder = Json (*)(std::string_view text);

class Inputs final : public Host {
 public:
  // With no decoder, the files hold JSON.
  Inputs(Process& owner, const Settings& settings, Decoder decoder)
      : Host(owner), settings_(settings), decoder_(decoder) {}

  Json next_input() override;
  bool has_input() override;
  Json input_name() override { return name_; }
  size_t input_line() override { return json_ ? json_->lines_read() : lines_; }

  // For messages.
  String position();
  bool missed_a_file() const { return missed_a_file_; }

 private:
  bool open_next_file();
  Json read_from_file();
  Json read_one();
  Json read_all();

  const Settings& settings_;
  Decoder decoder_;
  size_t next_file_ = 0;
  Reader file_;
  bool open_ = false;
  std::optional<JsonReader> json_;
  Json documents_;
  size_t next_document_ = 0;
  String partial_line_;  // a file's last line runs on into the next file
  Json name_;
  size_t lines_ = 0;
  Json ahead_ = Json::nothing();
  bool slurped_ = false;
  bool missed_a_file_ = false;
};

}  // namespace fuelsh::jq
