// Inlines all that a function calls. Link-time optimisation would take that to mean the whole program, and it has a
// profile to go by instead.
#pragma once

#ifdef FUELSH_PROFILED
#define FUELSH_FLATTEN
#else
#define FUELSH_FLATTEN [[gnu::flatten]]
#endif
