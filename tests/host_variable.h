// A variable that is set in the test's own environment, for as long as it lives.
#pragma once

#include <cstdlib>
#include <optional>
#include <string>

namespace fuelsh::test {

class HostVariable {
 public:
  HostVariable(const char* name, const std::string& value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    setenv(name, value.c_str(), 1);
  }
  ~HostVariable() { old_ ? setenv(name_, old_->c_str(), 1) : unsetenv(name_); }
  HostVariable(const HostVariable&) = delete;
  HostVariable& operator=(const HostVariable&) = delete;

 private:
  const char* name_;
  std::optional<std::string> old_;
};

}  // namespace fuelsh::test
