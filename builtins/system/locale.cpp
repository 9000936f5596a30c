#include <algorithm>

#include "builtins/support/civil.h"
#include "builtins/support/utility.h"

namespace fuelsh {
namespace {

struct LocaleOptions {
  bool all = false;
  bool categories = false;
  bool keywords = false;
};

constexpr Option<LocaleOptions> kLocaleOptions[] = {
    {'a', "all-locales", &LocaleOptions::all, "list the locales"},
    {'c', "category-name", &LocaleOptions::categories, "show each keyword's category"},
    {'k', "keyword-name", &LocaleOptions::keywords, "show each keyword's name"},
    {'m', "charmaps", kLacking},
    {'v', "verbose", kLacking},
};

constexpr std::string_view kLocaleCategories[] = {"LC_CTYPE",    "LC_NUMERIC",   "LC_TIME",        "LC_COLLATE",
                                                  "LC_MONETARY", "LC_MESSAGES",  "LC_PAPER",       "LC_NAME",
                                                  "LC_ADDRESS",  "LC_TELEPHONE", "LC_MEASUREMENT", "LC_IDENTIFICATION"};

void print_locale_settings(Process& process) {
  charge(std::ssize(kLocaleCategories) * price::kFileOperation);
  const String all = process.getenv("LC_ALL").value_or("");
  const String language = process.getenv("LANG").value_or("");
  process.out().print("LANG={}\nLANGUAGE={}\n", language, process.getenv("LANGUAGE").value_or(""));
  for (const std::string_view category : kLocaleCategories) {
    // The quotes mark a value that comes from another variable.
    if (const std::optional<String> own = process.getenv(category); own && all.empty())
      process.out().print("{}={}\n", category, *own);
    else process.out().print("{}=\"{}\"\n", category, !all.empty() ? all : !language.empty() ? language : "POSIX");
  }
  process.out().print("LC_ALL={}\n", all);
}

String joined_names(std::span<const std::string_view> names, size_t letters) {
  String text;
  for (const std::string_view name : names) text.append(text.empty() ? "" : ";").append(name.substr(0, letters));
  return text;
}

struct LocaleKeyword {
  std::string_view name;
  std::string_view category;
  String value;
};

// Every locale is C or C.UTF-8 (L-SHELL-013).
Vector<LocaleKeyword> locale_keywords(const Process& process) {
  return {
      {"charmap", "LC_CTYPE", process.utf8() ? "UTF-8" : "ANSI_X3.4-1968"},
      {"decimal_point", "LC_NUMERIC", "."},
      {"thousands_sep", "LC_NUMERIC", ""},
      {"abday", "LC_TIME", joined_names(kDayNames, 3)},
      {"day", "LC_TIME", joined_names(kDayNames, kNowhere)},
      {"abmon", "LC_TIME", joined_names(kMonthNames, 3)},
      {"mon", "LC_TIME", joined_names(kMonthNames, kNowhere)},
      {"am_pm", "LC_TIME", "AM;PM"},
      {"d_t_fmt", "LC_TIME", "%a %b %e %H:%M:%S %Y"},
      {"d_fmt", "LC_TIME", "%m/%d/%y"},
      {"t_fmt", "LC_TIME", "%H:%M:%S"},
      {"t_fmt_ampm", "LC_TIME", "%I:%M:%S %p"},
      {"currency_symbol", "LC_MONETARY", ""},
      {"yesexpr", "LC_MESSAGES", "^[yY]"},
      {"noexpr", "LC_MESSAGES", "^[nN]"},
  };
}

Status run_locale(Process& process, const LocaleOptions& options, Operands names) {
  if (options.all) process.out().write("C\nC.utf8\nPOSIX\n");
  else if (names.empty()) print_locale_settings(process);
  if (options.all || names.empty()) return 0;
  const Vector<LocaleKeyword> keywords = locale_keywords(process);
  for (const std::string_view name : names) {
    charge(price::kUtility);
    const auto keyword = std::ranges::find(keywords, name, &LocaleKeyword::name);
    if (keyword == keywords.end()) return process.lack(name);
    if (options.categories) process.out().line(keyword->category);
    if (options.keywords) process.out().print("{}=\"{}\"\n", name, keyword->value);
    else process.out().line(keyword->value);
  }
  return 0;
}

}  // namespace

extern constexpr Utility kLocale = utility<run_locale, kLocaleOptions>(
    "locale", "[KEYWORD]...", "show the locale's settings", {.compatible = "GNU libc 2.36"});

}  // namespace fuelsh
