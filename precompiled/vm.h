#include "precompiled/base.h"
#include "vm/ops.h"
