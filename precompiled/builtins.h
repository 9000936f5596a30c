#include "builtins/support/utility.h"
#include "precompiled/base.h"
