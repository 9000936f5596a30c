#include <chrono>
#include <condition_variable>
#include <deque>
#include <fuelsh/fuelsh.hpp>
#include <mutex>
#include <thread>

#include "precompiled/runtime.h"
