// Comparisons of long double. Clang 19 calls them as returning int, and its own library for wasm64 returns long.
typedef unsigned __int128 Bits;

static const Bits kSign = (Bits)1 << 127;
static const Bits kInfinity = (Bits)0x7fff << 112;

static Bits bits_of(long double number) {
  Bits bits;
  __builtin_memcpy(&bits, &number, sizeof bits);
  return bits;
}

// An integer that orders as the number does, with both zeros equal.
static __int128 rank(long double number) {
  __int128 magnitude = (__int128)(bits_of(number) & ~kSign);
  return bits_of(number) & kSign ? -magnitude : magnitude;
}

int __unordtf2(long double a, long double b) {
  return (bits_of(a) & ~kSign) > kInfinity || (bits_of(b) & ~kSign) > kInfinity;
}

static int compare(long double a, long double b, int if_unordered) {
  return __unordtf2(a, b) ? if_unordered : (rank(a) > rank(b)) - (rank(a) < rank(b));
}

int __eqtf2(long double a, long double b) { return compare(a, b, 1); }
int __netf2(long double a, long double b) { return compare(a, b, 1); }
int __lttf2(long double a, long double b) { return compare(a, b, 1); }
int __letf2(long double a, long double b) { return compare(a, b, 1); }
int __gttf2(long double a, long double b) { return compare(a, b, -1); }
int __getf2(long double a, long double b) { return compare(a, b, -1); }
