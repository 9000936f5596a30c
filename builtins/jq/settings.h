// jq's command line.
#pragma once

#include "builtins/jq/json_printer.h"
#include "builtins/jq/json_reader.h"
#include "builtins/support/utility.h"

namespace fuelsh::jq {

inline constexpr Status kUsageStatus = 2;
inline constexpr UtilityTraits kTraits{.compatible = "jq 1.8", .usage_status = kUsageStatus};

struct Settings {
  enum class Rest : uint8_t { Files, Strings, JsonTexts };

  OptionValue program;
  Vector<std::string_view> files;
  Rest rest = Rest::Files;
  Json named = Json::object();
  Json positional = Json::array();
  Json search_path = Json::array();
  ReadMode read;
  PrintStyle style{.pretty = true};
  bool program_in_file = false;
  bool null_input = false;
  bool raw_input = false;
  bool slurp = false;
  bool raw_output = false;
  bool join_output = false;
  bool nul_output = false;
  bool color = false;
  bool no_color = false;
  bool unbuffered = false;
  bool exit_status = false;
};

// Takes one of the options in the utility's own table. False, after reporting why, is a usage error.
using OwnOption = std::optional<FunctionRef<bool(size_t row, std::string_view value)>>;

// Gives a status when the command is over already.
std::optional<Status> parse_settings(const Utility& utility, Process& process, Operands arguments, Settings& settings,
                                     OwnOption own = {});

inline constexpr size_t kOptionCount = 33;
const OptionInfo& option_row(size_t index);

}  // namespace fuelsh::jq
