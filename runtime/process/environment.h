// The exported variables that a process sees.
#pragma once

#include <optional>

#include "runtime/base/function_ref.h"
#include "runtime/base/string_map.h"

namespace fuelsh {

class Environment {
 public:
  using Visitor = FunctionRef<void(std::string_view name, std::string_view value)>;

  virtual std::optional<String> get(std::string_view name) const = 0;
  virtual void for_each(Visitor visit) const = 0;
  // The length of each NAME=VALUE. Those that are only a few bytes long may be left out.
  virtual void for_each_size(FunctionRef<void(size_t)> visit) const {
    for_each([&](std::string_view name, std::string_view value) {
      owe(price::kStep);
      visit(name.size() + 1 + value.size());
    });
  }

 protected:
  ~Environment() = default;
};

// An environment of its own, as `env` makes one.
class OwnedEnvironment final : public Environment {
 public:
  OwnedEnvironment() = default;
  explicit OwnedEnvironment(const Environment& original) {
    original.for_each([this](std::string_view name, std::string_view value) { set(name, value); });
  }

  void set(std::string_view name, std::string_view value) { variables_[name] = Value(value); }
  void unset(std::string_view name) { variables_.erase(name); }

  std::optional<String> get(std::string_view name) const override {
    const Value* value = variables_.find(name);
    if (value == nullptr) return std::nullopt;
    owe_bytes(value->view().size(), price::kCopy);
    return String(value->view());
  }
  void for_each(Visitor visit) const override {
    for (const auto& entry : variables_) visit(entry.key.view(), entry.value.view());
  }

 private:
  StringMap<Value> variables_;
};

}  // namespace fuelsh
