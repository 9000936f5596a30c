#include "builtins/jq/scope.h"

#include "runtime/base/recursion.h"

namespace fuelsh::jq {
namespace {

bool is_named(const Scope& entry, std::string_view name) {
  charge(price::kStep + static_cast<int64_t>(name.size() / 32));
  return entry.name == name;
}

}  // namespace

const Scope* find(const Scope* scope, Scope::Role role, std::string_view name) {
  while (scope != nullptr && (!is_named(*scope, name) || scope->role != role)) scope = scope->outer;
  return scope;
}

const Scope* find_since(const Scope* scope, const Scope* outer, std::string_view name) {
  while (scope != outer && !is_named(*scope, name)) scope = scope->outer;
  return scope != outer ? scope : nullptr;
}

Scope* find_callable(Scope* scope, std::string_view name, size_t arity) {
  for (; scope != nullptr; scope = scope->outer) {
    const bool named = is_named(*scope, name);
    if (scope->role != Scope::Role::Module) {
      if (named && arity == (scope->role == Scope::Role::Function ? scope->node->children.size() - 1 : 0)) return scope;
    } else if (name.starts_with(scope->name)) {
      std::string_view inside = name.substr(scope->name.size());
      if (!scope->name.empty() && !inside.starts_with("::")) continue;
      if (!scope->name.empty()) inside.remove_prefix(2);
      if (Scope* found = descend([&] { return find_callable(scope->inner, inside, arity); })) return found;
    }
  }
  return nullptr;
}

}  // namespace fuelsh::jq
