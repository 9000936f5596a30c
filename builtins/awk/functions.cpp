// Calls the built-in functions, and holds those on numbers, time and types.
#include <cmath>

#include "builtins/awk/interpreter.h"
#include "builtins/support/calendar.h"
#include "builtins/support/extended.h"

namespace fuelsh::awk {
namespace {

uint64_t bits_of(const Cell& cell) {
  const double number = cell.number();
  if (number < 0) fatal("negative values are not allowed in bit functions");
  return number < 2 * kIntegerLimit ? static_cast<uint64_t>(number) : 0;
}

// Drops the high bits that a double could not hold with the low ones.
Cell from_bits(uint64_t bits) {
  const int zeros = bits != 0 ? std::countr_zero(bits) : 0;
  return Cell(static_cast<double>((bits >> zeros & ((uint64_t{1} << 53) - 1)) << zeros));
}

Cell combine_bits(Builtin builtin, CellList arguments) {
  charge(static_cast<int64_t>(arguments.size()));
  uint64_t result = bits_of(arguments[0]);
  for (size_t i = 1; i < arguments.size(); ++i) {
    const uint64_t other = bits_of(arguments[i]);
    switch (builtin) {
      case Builtin::And: result &= other; break;
      case Builtin::Or: result |= other; break;
      case Builtin::Xor: result ^= other; break;
      case Builtin::Lshift: result <<= other % 64; break;
      default: result >>= other % 64;
    }
  }
  return from_bits(result);
}

std::string_view type_name(const Cell& cell) {
  if (is_real_array(cell)) return "array";
  if (cell.is_untyped() || (cell.is_array() && cell.array().role == Array::Role::Offered)) return "untyped";
  if (cell.is_unset() || cell.is_array()) return "unassigned";
  if (cell.is_number()) return cell.is_boolean() ? "number|bool" : "number";
  if (cell.is_regex()) return "regexp";
  double number = 0;
  return cell.numeric(number) ? "strnum" : "string";
}

double text_to_number(const Cell& cell) {
  return cell.is_text() ? leading_number_in_any_base(cell.view()).value : cell.number();
}

// As strtod, to which "0x1A" is 26 and "nancy" is not a number.
double posix_number(const Cell& cell) {
  if (!cell.is_text()) return cell.number();
  std::string_view text = cell.view();
  charge_bytes(text.size(), price::kHeavy);
  const bool special = contains_any(text, "xXnN");
  return special ? static_cast<double>(take_real(text).value_or(0)) : cell.number();
}

Zone zone_of(CellList arguments, size_t flag) {
  return arguments.size() > flag && arguments[flag].truth() ? Zone::Utc : Zone::Local;
}

}  // namespace

double Interpreter::make_time(CellList arguments) {
  const TextOf specification = text(arguments[0]);
  std::string_view rest = specification;
  CivilTime time;
  for (int64_t* part : {&time.year, &time.month, &time.day, &time.hour, &time.minute, &time.second}) {
    const ParsedNumber parsed = leading_number(rest);
    if (parsed.length == 0 || !(std::fabs(parsed.value) < INT32_MAX)) return -1;
    *part = to_integer(parsed.value);
    rest.remove_prefix(parsed.length);
  }
  return static_cast<double>(from_civil(process_, time, zone_of(arguments, 1)));
}

Cell Interpreter::format_time(CellList arguments) {
  Cell format(kDefaultTimeFormat);
  if (arguments.size() > 0) format = arguments[0];
  else if (program_.mentions(Special::ProcInfo)) format = as_array(special(Special::ProcInfo)).at("strftime");
  const int64_t seconds = arguments.size() > 1 ? to_integer(arguments[1].number()) : Moment::at(process_.now()).seconds;
  constexpr int64_t kFurthest = int64_t{1} << 55;
  if (std::abs(seconds) > kFurthest) return Cell("");
  return Cell(fuelsh::format_time(process_, text(format), {seconds}, zone_of(arguments, 2)));
}

Cell Interpreter::call_builtin(Builtin builtin, CellList arguments, RegexSite* site) {
  using enum Builtin;
  const auto now = [this] { return static_cast<double>(Moment::at(process_.now()).seconds); };
  switch (builtin) {
    case Length: return Cell::count(length(arguments[0]));
    case Substr: return substring(arguments);
    case Int: return Cell(std::trunc(arguments[0].number()));
    case PosixNumber: return Cell(posix_number(arguments[0]));
    case Mkbool: return Cell::boolean(arguments[0].truth());
    case Index: return Cell::count(index(arguments));
    case Split:
    case Patsplit: return Cell::count(split(arguments, *site, builtin == Patsplit));
    case Sub:
    case Gsub: return Cell::count(substitute(arguments, regex(*site), builtin == Gsub));
    case Gensub: return general_substitute(arguments, regex(*site));
    case Match: return Cell::count(match(arguments, regex(*site)));
    case Sprintf: return format_text(arguments);
    case Tolower:
    case Toupper: return change_case(arguments[0], builtin == Toupper);
    case Strtonum: return Cell(text_to_number(arguments[0]));
    case Sqrt: return Cell(std::sqrt(arguments[0].number()));
    case Exp: return Cell(std::exp(arguments[0].number()));
    case Log: return Cell(arguments[0].number() < 0 ? -double{NAN} : std::log(arguments[0].number()));
    case Sin: return Cell(std::sin(arguments[0].number()));
    case Cos: return Cell(std::cos(arguments[0].number()));
    case Atan2: return Cell(std::atan2(arguments[0].number(), arguments[1].number()));
    case Rand:
      if (!random_) random_ = std::make_unique<RandomNumbers>(static_cast<uint32_t>(to_integer(seed_)));
      return Cell(random_->next());
    case Srand:
      random_.reset();
      return Cell(std::exchange(seed_, arguments.size() > 0 ? std::trunc(arguments[0].number()) : now()));
    case And:
    case Or:
    case Xor:
    case Lshift:
    case Rshift: return combine_bits(builtin, arguments);
    case Compl: return from_bits(~bits_of(arguments[0]));
    case Systime: return Cell(now());
    case Mktime: return Cell(make_time(arguments));
    case Strftime: return format_time(arguments);
    case Asort:
    case Asorti: return Cell::count(sort_array(arguments, builtin == Asorti));
    case Typeof: return Cell(type_name(arguments[0]));
    case Isarray: return Cell::count(is_real_array(arguments[0]) ? 1 : 0);
    case Close: return close(arguments);
    case Fflush:
      if (arguments.size() > 0 && length(arguments[0]) > 0)
        return Cell(channels_.flush(text(arguments[0])) ? 0.0 : -1.0);
      channels_.flush_all();
      return Cell(0.0);
    case System: return Cell(static_cast<double>(channels_.system(text(arguments[0]))));
    default: return call_extension(builtin, arguments);
  }
}

// Does at run time what the parser and the compiler do for a direct call.
Cell Interpreter::call_builtin_named(std::string_view name, CellList arguments) {
  charge(4 * price::kAllocation);
  const std::optional<Builtin> builtin = find_builtin(without_default_namespace(name), program_.dialect);
  if (!builtin) fatal(formatted("function `{}' not defined", name));
  const BuiltinInfo& signature = info(*builtin);
  const bool edits_record = signature.parameters.ends_with('t');
  if (!signature.accepts(arguments.size()) || (edits_record && arguments.size() > 2) ||
      (*builtin == Builtin::Length && arguments.size() == 0))
    fatal(formatted("{} cannot be called indirectly with {} arguments", signature.name, arguments.size()));
  charge(signature.fuel + static_cast<int64_t>(arguments.size()));
  Vector<Cell> cells;
  for (size_t i = 0; i < arguments.size(); ++i) cells.push_back(std::move(arguments[i]));
  if (cells.size() == signature.least) {
    if (signature.parameters.starts_with('r')) cells.push_back(record_.field(0));
    if (builtin == Builtin::Split) cells.push_back(special(Special::Fs));
    if (builtin == Builtin::Patsplit) cells.push_back(special(Special::Fpat));
  }
  if (edits_record) cells.emplace_back();
  // A site can name only one of the program's own cells, and the result's is free until the call ends.
  const size_t pattern = signature.parameters.find('r');
  if (pattern != kNowhere) cell_at(cells_, running_->a) = cells[pattern];
  RegexSite site{running_->a};
  Vector<Slot> slots;
  for (Slot slot = 0; slots.size() < cells.size(); slot += kCellSize) slots.push_back(slot);
  Cell result = call_builtin(*builtin, CellList(cells.data(), slots), &site);
  if (edits_record && result.truth()) record_.set_field(0, cells.back());
  return result;
}

Cell Interpreter::close(CellList arguments) {
  const TextOf name = text(arguments[0]);
  if (arguments.size() == 1) return Cell(static_cast<double>(channels_.close(name)));
  const Cell end = change_case(arguments[1], false);
  if (end.view() != "to" && end.view() != "from") fatal("close: second argument must be `to' or `from'");
  return Cell(static_cast<double>(channels_.close_end(name, end.view() == "to")));
}

}  // namespace fuelsh::awk
