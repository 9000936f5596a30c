/* How the npm package carries requests, with neither threads nor a way to block. Only the WebAssembly module has these.
 *
 * A trip is one call of the transport. The transport starts its work, defers the trip and returns. The task then waits
 * until the trip is reported ready, when the transport is called again, with the same arguments, to give its answer.
 */
#pragma once

#include <fuelsh/fuelsh.h>

extern "C" {

enum { FUELSH_TRIP_UNDER_WAY = 0, FUELSH_TRIP_READY = 1, FUELSH_TRIP_LATE = 2 };

/* These three are for use inside a call of the transport. The first gives the trip's number. */
FUELSH_API uint64_t fuelsh_trip_current(void);
/* Gives the time after which the trip must be reported late. */
FUELSH_API int64_t fuelsh_trip_defer(void);
/* The answer came from a real server, which does not share the virtual clock. */
FUELSH_API void fuelsh_trip_was_real(void);

/* `bytes` is how much of a response has arrived, which the run then pays for. */
FUELSH_API void fuelsh_trip_report(uint64_t trip, int state, uint64_t bytes);
FUELSH_API int fuelsh_trip_abandoned(uint64_t trip);
/* What is called in place of the transport for a wait between requests. It defers, and never becomes ready. */
FUELSH_API void fuelsh_trip_set_idler(void (*idler)(void));
}
