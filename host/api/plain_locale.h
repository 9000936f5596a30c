// The C library formats and reads numbers by the thread's locale, and a host may have called setlocale. A script's
// results must not follow it: under de_DE, `printf %.2f 1.5` would print 1,00.
#pragma once

#include <clocale>

namespace fuelsh {

// Gives this thread the C locale for as long as it lives.
class PlainLocale {
 public:
  PlainLocale() : hosts_(use(plain())) {}
  ~PlainLocale() { use(hosts_); }
  PlainLocale(const PlainLocale&) = delete;
  PlainLocale& operator=(const PlainLocale&) = delete;

  // Gives the host its own back, for a call of its code.
  class Lifted {
   public:
    explicit Lifted(PlainLocale& locale) : locale_(locale) { use(locale.hosts_); }
    ~Lifted() { locale_.hosts_ = use(plain()); }
    Lifted(const Lifted&) = delete;
    Lifted& operator=(const Lifted&) = delete;

   private:
    PlainLocale& locale_;
  };

 private:
#ifdef __wasm__  // the module has a C library to itself
  static locale_t plain() { return nullptr; }
  static locale_t use(locale_t locale) { return locale; }
#else
  static locale_t plain() {
    static const locale_t locale = newlocale(LC_ALL_MASK, "C", nullptr);
    return locale;
  }
  static locale_t use(locale_t locale) { return uselocale(locale); }
#endif

  locale_t hosts_;
};

}  // namespace fuelsh
