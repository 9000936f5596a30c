// How comm and join treat input that is not sorted.
#pragma once

#include "builtins/support/utility.h"

namespace fuelsh {

enum class OrderCheck : uint8_t { OnceUnpaired, Always, Never };

inline constexpr std::string_view kCheckOrderHelp = "stop at the first line that is out of order";
inline constexpr std::string_view kNoCheckOrderHelp = "say nothing of lines that are out of order";

class OrderWatch {
 public:
  explicit OrderWatch(OrderCheck check) : check_(check) {}

  void saw_unpaired() { unpaired_ = true; }
  // Each file is complained of once.
  bool watches(int file) const {
    return !disordered_[file] && (check_ == OrderCheck::Always || (check_ == OrderCheck::OnceUnpaired && unpaired_));
  }
  void saw_disorder(int file) { disordered_[file] = true; }
  bool must_stop() const { return check_ == OrderCheck::Always && any_disorder(); }
  Status conclude(Process& process) const {
    return any_disorder() && !must_stop() ? process.fail("input is not in sorted order") : process.status();
  }

 private:
  bool any_disorder() const { return disordered_[0] || disordered_[1]; }

  OrderCheck check_;
  bool unpaired_ = false;
  bool disordered_[2] = {};
};

}  // namespace fuelsh
