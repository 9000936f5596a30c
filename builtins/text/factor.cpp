#include <algorithm>
#include <array>

#include "builtins/math/natural.h"
#include "builtins/text/common.h"

namespace fuelsh {
namespace {

__extension__ using Wide = unsigned __int128;

constexpr Wide kLargest = ~Wide{0};

// Of an odd number, modulo the size of the word. Each step doubles the bits that are right.
template <class Word>
constexpr Word inverse_of(Word odd) {
  Word inverse = odd;
  for (int step = 0; step < 6; ++step) inverse *= 2 - odd * inverse;
  return inverse;
}

// A number is a multiple of the prime if its product with the inverse, which then is the quotient, is small enough.
struct OddPrime {
  uint64_t value;
  uint64_t inverse;
  uint64_t largest_quotient;
};

constexpr auto kOddPrimes = [] {
  std::array<OddPrime, 256> primes{};
  size_t count = 0;
  for (uint64_t number = 3; count < primes.size(); number += 2) {
    size_t at = 0;
    while (at < count && number % primes[at].value != 0) ++at;
    if (at == count) primes[count++] = {number, inverse_of(number), UINT64_MAX / number};
  }
  return primes;
}();

bool is_narrow(Wide number) { return number >> 64 == 0; }

uint64_t high_product(uint64_t a, uint64_t b) { return static_cast<uint64_t>(Wide{a} * b >> 64); }
Wide high_product(Wide a, Wide b) {
  const auto low = [](Wide whole) { return Wide{static_cast<uint64_t>(whole)}; };
  const Wide first = (a >> 64) * low(b) + (low(a) * low(b) >> 64);
  const Wide second = low(a) * (b >> 64) + low(first);
  return (a >> 64) * (b >> 64) + (first >> 64) + (second >> 64);
}

// Montgomery's arithmetic: numbers are kept times the size of the word, so that a product needs no division.
template <class Word>
class Modulus {
 public:
  explicit Modulus(Word odd) : one(-odd % odd), modulus_(odd), inverse_(inverse_of(odd)) {}

  Word add(Word a, Word b) const { return a >= modulus_ - b ? a - (modulus_ - b) : a + b; }
  Word multiply(Word a, Word b) const {
    charge(sizeof(Word) > 8 ? price::kItem : price::kStep);
    const Word high = high_product(a, b);
    const Word excess = high_product(a * b * inverse_, modulus_);
    return high - excess + (high < excess ? modulus_ : 0);
  }
  Word from(uint64_t small) const {
    Word result = 0;
    for (Word part = one; small != 0; small >>= 1, part = add(part, part))
      result = add(result, (small & 1) != 0 ? part : 0);
    return result;
  }
  Word power(Word base, Word exponent) const {
    Word result = one;
    for (; exponent != 0; exponent >>= 1, base = multiply(base, base)) {
      if ((exponent & 1) != 0) result = multiply(result, base);
    }
    return result;
  }

  const Word one;

 private:
  Word modulus_;
  Word inverse_;
};

// Miller and Rabin's test, for a number with no factor in kOddPrimes. Twelve witnesses decide any of 64 bits.
template <class Word>
bool is_prime(Word number) {
  if (number < kOddPrimes.back().value * kOddPrimes.back().value) return true;
  const Modulus<Word> modulus(number);
  const Word minus_one = number - modulus.one;
  Word odd = number - 1;
  int doublings = 0;
  for (; (odd & 1) == 0; odd >>= 1) ++doublings;
  const size_t witnesses = number >> 31 == 0 ? 4 : is_narrow(number) ? 12 : 25;
  for (size_t at = 0; at < witnesses; ++at) {
    Word value = modulus.power(modulus.from(at == 0 ? 2 : kOddPrimes[at - 1].value), odd);
    if (value == modulus.one) continue;
    for (int step = 1; step < doublings && value != minus_one; ++step) value = modulus.multiply(value, value);
    if (value != minus_one) return false;
  }
  return true;
}

template <class Word>
Word common_divisor(Word a, Word b) {
  for (; b != 0; a = std::exchange(b, a % b)) charge(price::kItem);
  return a;
}

// Pollard's rho. Differences are multiplied up in batches; after two misses, it goes one step at a time.
template <class Word>
Word find_divisor(Word number) {
  const Modulus<Word> modulus(number);
  for (unsigned attempt = 1;; ++attempt) {
    const auto next = [&](Word value) { return modulus.add(modulus.multiply(value, value), attempt); };
    const int batch = attempt > 2 ? 1 : number >> 32 == 0 ? 16 : 128;
    Word slow = 2;
    Word fast = 2;
    Word divisor = 1;
    while (divisor == 1) {
      Word product = 1;
      for (int step = 0; step < batch; ++step) {
        slow = next(slow);
        fast = next(next(fast));
        product = modulus.multiply(product, slow > fast ? slow - fast : fast - slow);
      }
      divisor = common_divisor(number, product);
    }
    if (divisor != number) return divisor;
  }
}

// 1 for a prime.
Wide proper_divisor(Wide number) {
  const auto of = [](auto word) -> Wide { return is_prime(word) ? 1 : find_divisor(word); };
  return is_narrow(number) ? of(static_cast<uint64_t>(number)) : of(number);
}

void factorize(Wide number, Vector<Wide>& factors) {
  for (; number != 0 && (number & 1) == 0; number >>= 1) factors.push_back(2);
  const OddPrime* prime = kOddPrimes.data();
  const OddPrime* const end = prime + kOddPrimes.size();
  while (prime != end && !is_narrow(number)) {
    charge(price::kItem);
    if (number % prime->value != 0) ++prime;
    else number /= factors.emplace_back(prime->value);
  }
  if (is_narrow(number)) {
    auto rest = static_cast<uint64_t>(number);
    for (; prime != end && prime->value * prime->value <= rest; ++prime) {
      for (; rest * prime->inverse <= prime->largest_quotient; rest *= prime->inverse) factors.push_back(prime->value);
    }
    number = rest;
  }
  charge((prime - kOddPrimes.data()) / 2 + std::ssize(factors) * price::kStep);
  if (number < 2) return;
  factors.push_back(number);
  const size_t first_large = factors.size() - 1;
  for (size_t at = first_large; at < factors.size(); ++at) {
    for (Wide divisor = 0; (divisor = proper_divisor(factors[at])) != 1; factors[at] /= divisor)
      factors.push_back(divisor);
  }
  std::sort(factors.begin() + static_cast<ptrdiff_t>(first_large), factors.end());
}

void write_wide(Writer& out, Wide number) {
  constexpr int64_t kPart = 1'000'000'000'000'000'000;
  charge(price::kItem);
  if (number < kPart) return out.write(Decimal(static_cast<int64_t>(number)));
  write_wide(out, number / kPart);
  write_zero_padded(out, static_cast<int64_t>(number % kPart), 18);
}

std::optional<Wide> parse_wide(std::string_view word) {
  Wide number = 0;
  for (const char c : word) {
    if (number > kLargest / 10 || __builtin_add_overflow(number * 10, c - '0', &number)) return std::nullopt;
  }
  return number;
}

// Divides a number of more than 128 bits by its small factors. Gives the rest, if that fits.
std::optional<Wide> take_small_factors(Natural number, Vector<Wide>& factors) {
  constexpr uint32_t kLargestTried = 1 << 16;
  for (uint32_t divisor = 2; divisor < kLargestTried;) {
    Natural quotient = number;
    if (quotient.divide(divisor) != 0) {
      divisor += divisor == 2 ? 1 : 2;
      continue;
    }
    factors.push_back(divisor);
    number = std::move(quotient);
    if (const std::optional<Wide> rest = parse_wide(number.digits())) return rest;
  }
  return std::nullopt;
}

void print_factors(Process& process, std::string_view word, Vector<Wide>& factors) {
  if (!all_digits(word) ? !parse_count(word) : word.empty()) {
    process.fail("{} is not a valid positive integer", quoted(process, word));
    return;
  }
  while (word.size() > 1 && (word[0] == '0' || !is_digit(word[0]))) word.remove_prefix(1);
  factors.clear();
  std::optional<Wide> number = parse_wide(word);
  if (!number) number = take_small_factors(Natural::parse(word), factors);
  if (!number) {
    process.lack("a number of more than 128 bits, not counting its small factors,");
    return;
  }
  factorize(*number, factors);
  Writer& out = process.out();
  out.line(word, ':');
  for (const Wide factor : factors) {
    out.put(' ');
    write_wide(out, factor);
  }
  out.put('\n');
}

Status run_factor(Process& process, Operands numbers) {
  Vector<Wide> factors;
  for (const std::string_view word : numbers) print_factors(process, word, factors);
  Vector<std::string_view> words;
  for (std::string_view line; numbers.empty() && !failed(process.out().error()) && process.in().line(line);
       words.clear()) {
    if (!line.empty() && all_digits(line)) words.push_back(line);
    else split_at(line, " \t", true, words);
    for (const std::string_view word : words) print_factors(process, word, factors);
  }
  return process.status();
}

}  // namespace

extern constexpr Utility kFactor = utility<run_factor>("factor", "[NUMBER]...", "print the prime factors of numbers");

}  // namespace fuelsh
