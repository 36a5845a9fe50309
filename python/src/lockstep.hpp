#pragma once

#include <functional>
#include <span>

#include "relent/types.hpp"

// Joins many small calls into one large one. The library works on 512 points at a time, and a call
// of a SciPy method costs as much as thousands of points, so each block of samples runs as a
// coroutine that waits at such a call until the others have reached it too.
namespace relent::python {

/// A call that can be made together with others that have the same `server`.
struct Request {
  using Server = std::function<void(std::span<Request* const>)>;

  const Server* server = nullptr;
};

/// Returns once the request has been served. Outside `run_in_lockstep` it is served alone.
void submit(Request& request);

/// Runs `body(i)` for each i below `count`, as coroutines on this thread. Requests are joined in
/// the order of i, and are served on the caller's own stack. The first exception ends them all.
void run_in_lockstep(Index count, const std::function<void(Index)>& body);

}  // namespace relent::python
