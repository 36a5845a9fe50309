#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <relent/relent.hpp>
#include <thread>
#include <vector>

#include "core/parallel.hpp"
#include "tensor/storage.hpp"

namespace relent {
namespace {

/// Whether `check` returns true in the child of a fork, before an alarm kills it.
template <class Check>
bool holds_in_child(const Check& check) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(120);
    _exit(check() ? 0 : 1);
  }
  int status = -1;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

/// An estimate, and a loss after some steps of training, each of which is work for three threads.
std::vector<double> threaded_results() {
  const Index threads_before = get_threads();
  set_threads(3);
  Context context(1);
  nn::Linear layer(256, 256);
  layer.reset_parameters(context);
  nn::Adam adam(layer.parameters());
  const Tensor x = randn({256, 256}, context);
  Tensor loss;
  for (int step = 0; step < 2; ++step) {
    loss = mean(square(layer(x, context)));
    adam.step(backward(loss));
  }
  const Estimate kl =
      kl_divergence(Normal(), Laplace(), {.method = Method::mc, .n_samples = 1'000'000, .seed = 1});
  set_threads(threads_before);
  return {loss.item(), kl.value()};
}

/// It returns only if two threads work at once.
bool runs_two_threads() {
  std::atomic<int> arrived = 0;
  detail::parallel_for(2, 2, [&](Index) {
    for (++arrived; arrived < 2;) {
      std::this_thread::yield();
    }
  });
  return true;
}

}  // namespace

TEST_CASE("the child and grandchild of a fork use threads, and get the parent's bits") {
  const std::vector<double> wanted = threaded_results();
  const auto agrees = [&] { return runs_two_threads() && threaded_results() == wanted; };
  CHECK(holds_in_child([&] { return agrees() && holds_in_child(agrees) && agrees(); }));
  CHECK(agrees());
}

TEST_CASE("a fork may come from any thread, even inside a parallel region") {
  const std::vector<double> wanted = threaded_results();
  std::atomic<int> passed = 0;
  const auto try_fork = [&](Index) {
    passed += holds_in_child([&] { return threaded_results() == wanted; }) ? 1 : 0;
  };
  std::thread([&] {
    runs_two_threads();
    try_fork(0);
  }).join();
  detail::parallel_for(2, 2, try_fork);
  CHECK(passed == 3);
}

TEST_CASE("a fork leaves the parent's own OpenMP threads as they were") {
  static thread_local int mark = 0;
#pragma omp parallel num_threads(2)
  mark = 1;
  CHECK(holds_in_child(runs_two_threads));
  std::atomic<int> marks = 0;
#pragma omp parallel num_threads(2)
  marks += mark;
  CHECK(marks == 2);
}

// AddressSanitizer's own allocator may be left locked by such a fork.
#if !defined(__SANITIZE_ADDRESS__)
TEST_CASE("the child of a fork can allocate tensors though another thread was doing so") {
  const auto allocate = [] {
    constexpr std::size_t bytes = 40'000;
    void* const block = detail::allocate_block(bytes);
    detail::free_block(block, bytes);
    return block != nullptr;
  };
  allocate();
  const std::jthread other([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      allocate();
    }
  });
  for (int i = 0; i < 200; ++i) {
    REQUIRE(holds_in_child(allocate));
  }
}
#endif

}  // namespace relent
