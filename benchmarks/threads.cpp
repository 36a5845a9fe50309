// What a second thread gains for the methods smc and classifier. It fails unless the bits agree.
#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <functional>
#include <iomanip>
#include <iostream>
#include <numbers>
#include <numeric>
#include <relent/relent.hpp>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using namespace relent;

using Job = std::function<Estimate(const EstimateOptions&)>;
using PointDensity = std::function<double(const double*)>;

double square(double x) { return x * x; }

double rosenbrock(const double* x) {
  double sum = 0;
  for (int c = 0; c < 10; c += 2) {
    sum += 10 * square(square(x[c]) - x[c + 1]) + square(x[c] - 1) +
           (square(x[c]) + square(x[c + 1])) / 18;
  }
  return -sum;
}

double eggbox(const double* x) { return std::pow(2 + std::cos(x[0] / 2) * std::cos(x[1] / 2), 5); }

double shells(const double* x) {
  const double across = square(x[1]) + square(x[2]) + square(x[3]) + square(x[4]);
  return -50 * square(std::sqrt(square(std::abs(x[0]) - 3.5) + across) - 2);
}

/// The posterior of a logistic regression with 10 coefficients, whose true values are all 1/2.
PointDensity logistic_regression(Index rows) {
  // Each row is multiplied by its label, which is 1 or -1.
  std::vector<double> table = Normal().rvs(10 * rows, 1);
  const std::vector<double> noise = Logistic().rvs(rows, 2);
  for (Index i = 0; i < rows; ++i) {
    const auto row = std::span(table).subspan(10 * i, 10);
    const double label = std::reduce(row.begin(), row.end()) / 2 > noise[i] ? 1 : -1;
    std::ranges::for_each(row, [=](double& each) { each *= label; });
  }
  return [table, rows](const double* x) {
    double sum = -std::inner_product(x, x + 10, x, 0.0) / 18;
    for (Index i = 0; i < rows; ++i) {
      sum -= std::log1p(std::exp(-std::inner_product(x, x + 10, &table[10 * i], 0.0)));
    }
    return sum;
  };
}

Job evidence(const PointDensity& density, const AnyDistribution& start) {
  const auto of_points = [density, dimension = start.dimension()](Values x) {
    std::vector<double> logs(x.size() / dimension);
    for (Index i = 0; i < std::ssize(logs); ++i) {
      logs[i] = density(&x[i * dimension]);
    }
    return logs;
  };
  return [=](const EstimateOptions& options) {
    return log_normalizer({of_points, start}, options);
  };
}

AnyDistribution cube(Index dimension, double lower, double width) {
  return JointIndependent(std::vector<AnyDistribution>(dimension, Uniform(lower, width)));
}

void print_row(const std::string& name, const Job& job) {
  using Clock = std::chrono::steady_clock;
  std::array seconds{HUGE_VAL, HUGE_VAL};
  std::array<double, 2> values{};
  for (int round = 0; round < 5; ++round) {
    for (const int k : {0, 1}) {
      const Clock::time_point start = Clock::now();
      values[k] = job({.seed = 1, .threads = k + 1}).value();
      seconds[k] =
          std::min(seconds[k], std::chrono::duration<double>(Clock::now() - start).count());
    }
  }
  if (values[0] != values[1]) {
    throw std::runtime_error(name + ": two threads give another value than one");
  }
  std::cout << std::fixed << std::setprecision(2) << "| " << name << " | " << seconds[0] << " | "
            << seconds[1] << " | " << seconds[0] / seconds[1] << " |\n"
            << std::flush;
}

void run() {
  std::cout << "| Job | 1 thread, s | 2 threads, s | Speed-up |\n| --- | --: | --: | --: |\n";
  const MultivariateNormal prior(std::vector<double>(10), 9.0);
  print_row("smc, logistic regression on 500 rows", evidence(logistic_regression(500), prior));
  print_row("smc, shells in 5 dimensions", evidence(shells, cube(5, -6, 12)));
  print_row("smc, eggbox", evidence(eggbox, cube(2, 0, 10 * std::numbers::pi)));
  print_row("smc, Rosenbrock in 10 dimensions", evidence(rosenbrock, prior));
  const Sample p(Gamma(3).rvs(500'000, 1), 10);
  const Sample q(Lognormal(0.6, 0, 2.5).rvs(500'000, 2), 10);
  print_row("classifier, 50,000 rows by 10 columns", [&](EstimateOptions options) {
    options.method = Method::classifier;
    return kl_divergence(p, q, options);
  });
}

}  // namespace

int main() {
  try {
    run();
  } catch (const std::exception& error) {
    std::cerr << "threads: " << error.what() << '\n';
    return 1;
  }
}
