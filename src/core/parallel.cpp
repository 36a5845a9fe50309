#include "core/parallel.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>

#include "core/checks.hpp"

namespace relent::detail::inline core {

Index thread_count(std::optional<Index> requested) {
  const Index threads = requested
                            ? require_count("options", "threads", *requested, 1, limits::threads)
                            : std::min<Index>(omp_get_max_threads(), limits::threads);
  return omp_in_parallel() != 0 ? 1 : threads;
}

void set_thread_count(Index threads) {
  omp_set_num_threads(
      static_cast<int>(require_count("set_threads", "threads", threads, 1, limits::threads)));
}

void parallel_for(Index count, Index threads, const std::function<void(Index)>& body) {
  if (std::min(count, threads) <= 1 || omp_in_parallel() != 0) {
    for (Index i = 0; i < count; ++i) {
      body(i);
    }
    return;
  }
  std::atomic<Index> next = 0;
  std::atomic<Index> first_failure = count;
  std::exception_ptr failure;
  std::mutex failure_mutex;
#pragma omp parallel num_threads(static_cast <int>(std::min(count, threads)))
  for (Index i = next++; i < first_failure; i = next++) {
    try {
      body(i);
    } catch (...) {
      const std::scoped_lock lock(failure_mutex);
      if (i < first_failure) {
        first_failure = i;
        failure = std::current_exception();
      }
    }
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
}

}  // namespace relent::detail::inline core
