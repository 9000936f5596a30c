// Reading the same headers again for each file would be most of the build, so each library precompiles one of these.
// No source includes them: the lint, which goes without, shows that each file includes what it needs.
#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>

#include "runtime/base/format.h"
#include "runtime/base/recursion.h"
#include "runtime/base/string_map.h"
