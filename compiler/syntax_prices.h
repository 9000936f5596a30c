// What syntax costs. It is read off the tree and not off the code, so that no optimisation can change a bill.
#pragma once

#include "frontend/ast.h"

namespace fuelsh {

namespace syntax_price {
#define SYNTAX(name, fuel, meaning) inline constexpr int64_t k##name = fuel;
#include "compiler/syntax_prices.def"
}  // namespace syntax_price

// What a command pays as it starts. The commands inside it, the patterns of a case and the clauses of a for (( )) pay
// for themselves when they are reached.
int64_t price_of(const ast::Command& command);
int64_t price_of(const ast::Word& word);
int64_t price_of_arithmetic(const ast::Word& word);

// The name of the command, if no expansion can change it.
std::string_view literal_name(const ast::Word& word);
// Whether it is `local` with nothing but a few NAME and NAME=VALUE.
bool is_plain_local(const ast::Simple& command);

}  // namespace fuelsh
