#include <algorithm>

#include "builtins/text/common.h"

namespace fuelsh {
namespace {

__extension__ using Wide = unsigned __int128;

constexpr Wide kLargest = ~Wide{0};
// As witnesses, the first twelve decide every number below 2^64.
constexpr unsigned kSmallPrimes[] = {2,  3,  5,  7,  11, 13, 17, 19, 23, 29, 31, 37, 41,
                                     43, 47, 53, 59, 61, 67, 71, 73, 79, 83, 89, 97};

bool is_narrow(Wide number) { return number >> 64 == 0; }

class Modulus {
 public:
  explicit Modulus(Wide modulus) : modulus_(modulus) {}

  Wide add(Wide a, Wide b) const { return a >= modulus_ - b ? a - (modulus_ - b) : a + b; }
  Wide multiply(Wide a, Wide b) const {
    charge(is_narrow(modulus_) ? price::kItem : 128 * price::kStep);
    if (is_narrow(modulus_)) return a * b % modulus_;
    Wide product = 0;
    for (; b != 0; b >>= 1, a = add(a, a)) product = add(product, (b & 1) != 0 ? a : 0);
    return product;
  }
  Wide power(Wide base, Wide exponent) const {
    Wide result = 1;
    for (; exponent != 0; exponent >>= 1, base = multiply(base, base)) {
      if ((exponent & 1) != 0) result = multiply(result, base);
    }
    return result;
  }

 private:
  Wide modulus_;
};

// Miller and Rabin's test, for a number with no small factor.
bool is_prime(Wide number) {
  if (number < Wide{101} * 101) return true;
  const Modulus modulus(number);
  Wide odd = number - 1;
  int doublings = 0;
  for (; (odd & 1) == 0; odd >>= 1) ++doublings;
  for (const unsigned witness : std::span(kSmallPrimes)
                                    .first(number >> 31 == 0   ? 4
                                           : is_narrow(number) ? 12
                                                               : std::size(kSmallPrimes))) {
    Wide value = modulus.power(witness, odd);
    if (value == 1) continue;
    for (int step = 1; step < doublings && value != number - 1; ++step) value = modulus.multiply(value, value);
    if (value != number - 1) return false;
  }
  return true;
}

Wide common_divisor(Wide a, Wide b) {
  for (; b != 0; a = std::exchange(b, a % b)) charge(price::kItem);
  return a;
}

// Pollard's rho. Differences are multiplied up in batches; after a miss, small numbers go one step at a time.
Wide find_divisor(Wide number) {
  const Modulus modulus(number);
  for (unsigned attempt = 1;; ++attempt) {
    const auto next = [&](Wide value) { return modulus.add(modulus.multiply(value, value), attempt); };
    const int batch = attempt > 2 ? 1 : number >> 32 == 0 ? 8 : 128;
    Wide slow = 2;
    Wide fast = 2;
    Wide divisor = 1;
    while (divisor == 1) {
      Wide product = 1;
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

void factorize(Wide number, Vector<Wide>& factors) {
  factors.clear();
  for (const unsigned prime : kSmallPrimes) {
    if (number < Wide{prime} * prime) break;
    for (charge(2 * price::kStep); number % prime == 0; charge(price::kItem)) {
      factors.push_back(prime);
      number /= prime;
    }
  }
  if (number < 2) return;
  factors.push_back(number);
  for (size_t at = factors.size() - 1; at < factors.size(); ++at) {
    while (!is_prime(factors[at])) {
      factors.push_back(find_divisor(factors[at]));
      factors[at] /= factors.back();
    }
  }
  std::sort(factors.begin(), factors.end());
}

void write_wide(Writer& out, Wide number) {
  constexpr int64_t kPart = 1'000'000'000'000'000'000;
  charge(price::kItem);
  if (number < kPart) return out.write(Decimal(static_cast<int64_t>(number)));
  write_wide(out, number / kPart);
  write_zero_padded(out, static_cast<int64_t>(number % kPart), 18);
}

void print_factors(Process& process, std::string_view word, Vector<Wide>& factors) {
  if (!parse_count(word)) {
    process.fail("{} is not a valid positive integer", quoted(process, word));
    return;
  }
  Wide number = 0;
  for (const char c : word) {
    if (!is_digit(c)) continue;
    if (number > kLargest / 10 || __builtin_add_overflow(number * 10, c - '0', &number)) {
      process.lack("a number of more than 128 bits");
      return;
    }
  }
  factorize(number, factors);
  Writer& out = process.out();
  write_wide(out, number);
  out.put(':');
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
    split_at(line, " \t", true, words);
    for (const std::string_view word : words) print_factors(process, word, factors);
  }
  return process.status();
}

}  // namespace

extern constexpr Utility kFactor = utility<run_factor>("factor", "[NUMBER]...", "print the prime factors of numbers");

}  // namespace fuelsh
