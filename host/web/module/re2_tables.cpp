// RE2's Unicode tables, which Debian's source leaves out. fuelsh hands RE2 only bytes and sets of bytes
// (runtime/regex/export.cpp), so it needs no named class, and only the folding that RE2 itself makes of [Aa].
#include <re2/unicode_casefold.h>
#include <re2/unicode_groups.h>

namespace re2 {

const CaseFold unicode_casefold[] = {{'A', 'Z', 'a' - 'A'}, {'a', 'z', 'A' - 'a'}};
const int num_unicode_casefold = 2;
const CaseFold unicode_tolower[] = {{'A', 'Z', 'a' - 'A'}};
const int num_unicode_tolower = 1;

const UGroup unicode_groups[1] = {};
const int num_unicode_groups = 0;
const UGroup posix_groups[1] = {};
const int num_posix_groups = 0;
const UGroup perl_groups[1] = {};
const int num_perl_groups = 0;

}  // namespace re2
