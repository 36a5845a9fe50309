// Times `estimate` for the Python benchmarks. It prints the least seconds that a call took, the
// value, its standard error, half its interval, and the peak resident memory in KiB. An RTOL of 0
// stands for none, and VECTORS is "widest" or "avx2".
#include <hwy/targets.h>

#include <algorithm>
#include <chrono>
#include <iomanip>
#include <iostream>
#include <limits>
#include <optional>
#include <relent/relent.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "peak_memory.hpp"

namespace {

void time_estimate(const std::vector<std::string>& arguments) {
  using namespace relent;
  using Clock = std::chrono::steady_clock;

  if (arguments.size() != 10) {
    throw std::invalid_argument(
        "expected DIVERGENCE P Q METHOD SAMPLES PAIRS THREADS REPEATS RTOL VECTORS");
  }
  if (arguments[9] == "avx2") {
    hwy::DisableTargets(HWY_AVX3 | HWY_AVX3_DL);
  }
  const double rtol = std::stod(arguments[8]);
  const Divergence divergence = Divergence::named(arguments[0]);
  const AnyDistribution p = parse_distribution(arguments[1]);
  const AnyDistribution q = parse_distribution(arguments[2]);
  const EstimateOptions options{.method = parse_method(arguments[3]),
                                .n_samples = std::stoll(arguments[4]),
                                .seed = 1,
                                .threads = std::stoll(arguments[6]),
                                .reduction = Reduction::mean,
                                .rtol = rtol > 0 ? std::optional(rtol) : std::nullopt};
  const Side posteriors(std::vector(std::stoul(arguments[5]), p));
  const Side priors(std::vector(std::stoul(arguments[5]), q));
  const Index repeats = std::stoll(arguments[7]);

  double seconds = std::numeric_limits<double>::infinity();
  std::optional<Estimate> result;
  for (Index repeat = 0; repeat < repeats; ++repeat) {
    const Clock::time_point start = Clock::now();
    result = estimate(divergence, posteriors, priors, options);
    seconds = std::min(seconds, std::chrono::duration<double>(Clock::now() - start).count());
  }
  const Estimate& last = result.value();
  std::cout << std::setprecision(17) << seconds << ' ' << last.value() << ' ' << last.std_error()
            << ' ' << last.interval().upper - last.value() << ' ' << peak_kibibytes() << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  try {
    time_estimate({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "time_estimate: " << error.what() << '\n';
    return 1;
  }
}
