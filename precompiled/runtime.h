#include "precompiled/base.h"
#include "runtime/process/process.h"
