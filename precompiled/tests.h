#include <catch2/catch.hpp>

#include "tests/support.h"
