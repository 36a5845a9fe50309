#include "core/parallel.hpp"

#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

#include "core/checks.hpp"

namespace relent::detail::inline core {
namespace {

/// A thread that runs one job at a time while its owner waits. It lasts as long as the process.
class ProxyThread {
 public:
  ProxyThread() { std::thread(&ProxyThread::serve, this).detach(); }

  void run(const std::function<void()>& job) {
    std::unique_lock lock(mutex_);
    job_ = &job;
    changed_.notify_one();
    changed_.wait(lock, [this] { return job_ == nullptr; });
  }

 private:
  void serve() {
    for (std::unique_lock lock(mutex_);; changed_.notify_one()) {
      changed_.wait(lock, [this] { return job_ != nullptr; });
      (*job_)();
      job_ = nullptr;
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  const std::function<void()>* job_ = nullptr;
};

// libgomp keeps a pool of workers for each thread that opens parallel regions. The child of a fork
// inherits the forking thread's pool without the workers, and would wait for them for ever, so that
// thread has a new one open its regions. Calling omp_pause_resource_all before the fork would also
// serve, but it destroys the parent's threadprivate variables.
thread_local bool survived_fork = false;
thread_local ProxyThread* proxy = nullptr;
[[maybe_unused]] const int fork_handler = pthread_atfork(nullptr, nullptr, [] {
  survived_fork = true;
  proxy = nullptr;
});

}  // namespace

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
  const auto region = [&] {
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
  };
  if (survived_fork) {
    if (proxy == nullptr) {
      proxy = new ProxyThread;
    }
    proxy->run(region);
  } else {
    region();
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
}

}  // namespace relent::detail::inline core
