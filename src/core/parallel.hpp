#pragma once

#include <functional>
#include <optional>

#include "relent/types.hpp"

namespace relent::detail::inline core {

/// The number of threads to use: `requested` after a check, or else OpenMP's setting. Inside a
/// caller's own parallel region it is 1.
Index thread_count(std::optional<Index> requested);
/// Sets OpenMP's default number of threads, for the calling thread.
void set_thread_count(Index threads);

/// Keeps the matrix products and other loops of this thread within a number of threads, while it
/// lives.
class ThreadLimit {
 public:
  explicit ThreadLimit(Index threads) { set_thread_count(threads); }
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;
  ~ThreadLimit() { set_thread_count(before_); }

  [[nodiscard]] Index before() const { return before_; }

 private:
  Index before_ = thread_count({});
};

/// `threads`, or 1 if work that takes this long on one thread would not pay for waking others.
inline Index threads_worth_waking(Index threads, double seconds) {
  return seconds < 5e-4 ? 1 : threads;
}

/// Calls `body` for each index below `count`, in any order, on at most `threads` threads. If calls
/// throw, the caller gets the exception of the lowest index, as it would from a plain loop.
void parallel_for(Index count, Index threads, const std::function<void(Index)>& body);

}  // namespace relent::detail::inline core
