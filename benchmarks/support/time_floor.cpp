// Times the parts that no sampler can do without, each alone on a batch that stays in cache. It
// prints a line for each: its name, and the least nanoseconds per number.
#include <algorithm>
#include <chrono>
#include <functional>
#include <iostream>
#include <string_view>

#include "math/batch.hpp"
#include "relent/random.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "benchmarks/support/time_floor.cpp"
#include <hwy/foreach_target.h>

#include "math/elementary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE {

void logs(const double* x, double* y) {
  transform(
      batch_size, [](V v, Out out) HWY_ATTR { out = log_of_normal(v); }, x, into(y));
}

void exps(const double* x, double* y) {
  transform(
      batch_size, [](V v, Out out) HWY_ATTR { out = exp(v); }, x, into(y));
}

void sines(const double* x, double* y) {
  transform(
      batch_size, [](V v, Out out) HWY_ATTR { out = sin_cos_pi_near_zero(0.25 * v).sin; }, x,
      into(y));
}

}  // namespace relent::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail {
namespace {

HWY_EXPORT(logs);
HWY_EXPORT(exps);
HWY_EXPORT(sines);

void print_time(std::string_view name, const std::function<void()>& one_batch) {
  using Clock = std::chrono::steady_clock;
  constexpr int trials = 100;
  constexpr int batches = 500;
  double least = infinity;
  for (int trial = 0; trial < trials; ++trial) {
    const Clock::time_point start = Clock::now();
    for (int i = 0; i < batches; ++i) {
      one_batch();
    }
    least = std::min(least, std::chrono::duration<double, std::nano>(Clock::now() - start).count());
  }
  std::cout << name << ' ' << least / batches / batch_size << '\n';
}

void print_times() {
  RandomStream stream(1);
  Batch x;
  Batch y;
  print_time("uniform", [&] { stream.uniform(x.first(batch_size)); });
  print_time("normal", [&] { stream.normal(y.first(batch_size)); });
  print_time("log", [&] { HWY_DYNAMIC_DISPATCH(logs)(x, y); });
  print_time("exp", [&] { HWY_DYNAMIC_DISPATCH(exps)(x, y); });
  print_time("sine", [&] { HWY_DYNAMIC_DISPATCH(sines)(x, y); });
}

}  // namespace
}  // namespace relent::detail

int main() { relent::detail::print_times(); }
#endif
