#include "builtins/support/file_mode.h"

#include "runtime/base/text.h"

namespace fuelsh {
namespace {

constexpr uint32_t kAllBits = 07777;
constexpr uint32_t kSetIds = 06000;

std::optional<uint32_t> parse_octal(std::string_view digits) {
  uint32_t mode = 0;
  for (const char c : digits) {
    if (c < '0' || c > '7' || (mode = mode * 8 + static_cast<uint32_t>(c - '0')) > kAllBits) return std::nullopt;
  }
  return mode;
}

uint32_t take_classes(std::string_view& clause) {
  constexpr uint32_t kClasses[] = {04700, 02070, 01007, kAllBits};
  uint32_t classes = 0;
  for (size_t at = 0; !clause.empty() && (at = std::string_view("ugoa").find(clause[0])) != kNowhere;) {
    classes |= kClasses[at];
    clause.remove_prefix(1);
  }
  return classes;
}

std::optional<uint32_t> permission_bits(std::string_view letters, uint32_t mode, bool is_directory) {
  if (const size_t from = letters.size() == 1 ? std::string_view("ogu").find(letters[0]) : kNowhere; from != kNowhere)
    return (mode >> (3 * from) & 7) * 0111;
  const uint32_t meanings[] = {0444, 0222, 0111, is_directory || (mode & 0111) != 0 ? 0111U : 0U, kSetIds, 01000};
  uint32_t bits = 0;
  for (const char c : letters) {
    const size_t at = std::string_view("rwxXst").find(c);
    if (at == kNowhere) return std::nullopt;
    bits |= meanings[at];
  }
  return bits;
}

bool apply_clause(std::string_view clause, uint32_t& mode, bool is_directory, uint32_t umask) {
  const uint32_t classes = take_classes(clause);
  if (clause.empty()) return false;
  while (!clause.empty()) {
    const char action = clause[0];
    if (!contains("+-=", action)) return false;
    const std::string_view letters = clause.substr(1, clause.find_first_of("+-=", 1) - 1);
    clause.remove_prefix(letters.size() + 1);
    const bool octal = classes == 0 && clause.empty() && !letters.empty() && is_digit(letters[0]);
    std::optional<uint32_t> bits = octal ? parse_octal(letters) : permission_bits(letters, mode, is_directory);
    if (!bits) return false;
    if (!octal) *bits &= classes != 0 ? classes : ~umask;
    const uint32_t kept = is_directory && !octal ? kSetIds : 0;
    if (action == '=') mode &= ~(classes != 0 ? classes : kAllBits) | kept;
    mode = action == '-' ? mode & ~*bits : mode | *bits;
  }
  return true;
}

}  // namespace

std::optional<uint32_t> apply_mode(std::string_view spec, uint32_t old_mode, bool is_directory, uint32_t umask) {
  owe_bytes(spec.size(), price::kHeavy);
  if (!spec.empty() && is_digit(spec[0])) {
    // `chmod 755 d` leaves a directory's set-ID bits alone; `chmod 00755 d` clears them.
    const std::optional<uint32_t> mode = parse_octal(spec);
    return mode && is_directory && spec.size() < 5 ? *mode | (old_mode & kSetIds) : mode;
  }
  uint32_t mode = old_mode & kAllBits;
  for (size_t start = 0; start <= spec.size();) {
    const std::string_view clause = spec.substr(start, spec.find(',', start) - start);
    if (!apply_clause(clause, mode, is_directory, umask)) return std::nullopt;
    start += clause.size() + 1;
  }
  return mode;
}

String mode_string(const Stat& stat) {
  String text = "?rwxrwxrwx";
  text[0] = "-dlpc"[static_cast<size_t>(stat.type)];
  for (size_t bit = 0; bit < 9; ++bit) {
    if ((stat.mode & 0400U >> bit) == 0) text[bit + 1] = '-';
  }
  for (size_t group = 0; group < 3; ++group) {
    char& execute = text[3 * group + 3];
    if ((stat.mode & 04000U >> group) != 0) execute = (execute == 'x' ? "sst" : "SST")[group];
  }
  return text;
}

}  // namespace fuelsh
