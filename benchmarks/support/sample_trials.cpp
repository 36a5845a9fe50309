// Estimates a divergence from samples of two distributions, for benchmarks/samples.py. It prints a
// line per repeat: the value, its standard error, the interval's ends and the CPU seconds. With
// 0 rows it prints one such line for the distributions themselves.
#include <ctime>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <relent/relent.hpp>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using namespace relent;

void print_trial(const Divergence& divergence, const Side& p, const Side& q,
                 const EstimateOptions& options) {
  const std::clock_t start = std::clock();
  const Estimate result = estimate(divergence, p, q, options);
  const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  std::cout << std::setprecision(17) << result.value() << ' ' << result.std_error() << ' '
            << result.interval().lower << ' ' << result.interval().upper << ' ' << seconds << '\n';
}

void run(const std::vector<std::string>& arguments) {
  if (arguments.size() != 6 && arguments.size() != 7) {
    throw std::invalid_argument("expected DIVERGENCE P Q METHOD ROWS REPEATS [FILE]");
  }
  const Divergence divergence = Divergence::named(arguments[0]);
  const AnyDistribution p = parse_distribution(arguments[1]);
  const AnyDistribution q = parse_distribution(arguments[2]);
  const EstimateOptions options{.method = parse_method(arguments[3]), .seed = 1, .threads = 1};
  const Index rows = std::stoll(arguments[4]);
  if (rows == 0) {
    print_trial(divergence, p, q, options);
    return;
  }
  for (Index repeat = 0; repeat < std::stoll(arguments[5]); ++repeat) {
    const Sample of_p(p.rvs(rows, 2 * repeat), p.dimension());
    const Sample of_q(q.rvs(rows, 2 * repeat + 1), q.dimension());
    print_trial(divergence, of_p, of_q, options);
    // The first repeat's samples, as raw doubles, for a peer to work on.
    if (repeat == 0 && arguments.size() == 7) {
      std::ofstream file(arguments[6], std::ios::binary);
      for (const Sample& sample : {of_p, of_q}) {
        file.write(reinterpret_cast<const char*>(sample.values().data()),
                   static_cast<std::streamsize>(sample.values().size_bytes()));
      }
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  try {
    run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "sample_trials: " << error.what() << '\n';
    return 1;
  }
}
