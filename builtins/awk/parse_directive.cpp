// @include, @load and @namespace.
#include <algorithm>

#include "builtins/awk/parser.h"
#include "runtime/base/format.h"

namespace fuelsh::awk {
namespace {

// The other extensions that gawk installs.
constexpr std::string_view kMissingExtensions[] = {"filefuncs", "fnmatch",   "fork",      "inplace", "intdiv",
                                                   "readdir",   "revoutput", "revtwoway", "rwarray"};

}  // namespace

// False if the @ starts an expression.
bool Parser::parse_directive() {
  Lexer ahead = lexer_;
  ahead.advance();
  const std::string_view word = ahead.spelling;
  if (ahead.token != Token::Name || (word != "include" && word != "load" && word != "namespace")) return false;
  lexer_ = std::move(ahead);
  require_gawk(formatted("@{}", word));
  advance();
  if (!at(Token::String)) unexpected();
  const std::string_view name = syntax_.arena.copy(std::string_view(lexer_.text));
  if (name.empty()) reject(formatted("empty name after @{}", word));
  if (word == "include") include(name);
  else if (word == "load") load(name);
  else enter_namespace(name);
  advance();
  if (!at_statement_end()) unexpected();
  return true;
}

void Parser::include(std::string_view name) {
  const Result<const Source*> source = sources_.include(name);
  if (!source) reject(formatted("cannot open source file `{}' for reading: {}", name, describe(source.error())));
  if (*source == nullptr) return;
  const Lexer outer = lexer_;
  const std::string_view outer_namespace = namespace_;
  nested([&]() -> Node* {
    parse_source(**source);
    return nullptr;
  });
  lexer_ = outer;
  namespace_ = outer_namespace;
}

// Each of its functions is defined as if by `function ord(a) { return BUILTIN(a) }`.
void Parser::load(std::string_view library) {
  if (library.ends_with(".so")) library.remove_suffix(3);
  if (std::ranges::find(loaded_, library) != loaded_.end()) return;
  if (std::ranges::find(kMissingExtensions, library) != std::end(kMissingExtensions))
    lack(formatted("the extension {}", library));
  const auto provides = [library](const BuiltinInfo& builtin) {
    return builtin.origin == library && !builtin.name.empty() && !builtin.is_in(Dialect::Gawk);
  };
  if (std::ranges::none_of(kBuiltins, provides))
    reject(formatted("cannot open shared library `{}' for reading: {}", library, describe(Errno::NotFound)));
  loaded_.push_back(library);
  for (const BuiltinInfo& builtin : kBuiltins) {
    if (!provides(builtin)) continue;
    const uint32_t number = begin_function(builtin.name);
    NodeList parameters;
    for (uint32_t index = 0; index < builtin.least; ++index) {
      syntax_.usage({number, index});
      parameters.add(leaf(Kind::Local, index));
    }
    Node* call = list_node(Kind::Builtin, parameters);
    call->id = static_cast<uint32_t>(&builtin - kBuiltins);
    syntax_.functions[number].body = node(Kind::Return, call);
    syntax_.functions[number].parameter_count = static_cast<uint32_t>(parameters.size);
  }
}

void Parser::enter_namespace(std::string_view name) {
  if (!is_name(name)) reject(formatted("namespace name `{}' must meet identifier naming rules", name));
  if (is_reserved(name, Dialect::Gawk)) reject(formatted("the reserved word `{}' cannot be a namespace", name));
  namespace_ = name == "awk" ? "" : name;
}

std::string_view Parser::qualified(std::string_view name) {
  if (namespace_.empty() || contains(name, ':') || std::ranges::all_of(name, is_upper))
    return without_default_namespace(name);
  charge_bytes(namespace_.size(), price::kScan);
  return syntax_.arena.copy(std::string_view(formatted("{}::{}", namespace_, name)));
}

}  // namespace fuelsh::awk
