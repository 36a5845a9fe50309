// Inversion for small means, and otherwise transformed rejection: PTRS of Hörmann (1993), "The
// transformed rejection method for generating Poisson random variables", and BTRS of Hörmann
// (1993), "The generation of binomial random variates".
#include "distributions/kernels/count_samplers.hpp"

#include <algorithm>
#include <cmath>

#include "distributions/kernels/count_masses.hpp"
#include "math/batch.hpp"

namespace relent::detail::inline kernels {
namespace {

constexpr double least_mean_for_rejection = 10;

/// `ratio(k)` is the mass of k + 1 over that of k.
template <class Ratio>
double invert(double mass_of_zero, const Ratio& ratio, RandomStream& stream) {
  // A draw that rounding leaves beyond the last mass is made again.
  for (;;) {
    double u = stream.uniform();
    double mass = mass_of_zero;
    for (int k = 0; mass > 0; ++k) {
      if (u <= mass) {
        return k;
      }
      u -= mass;
      mass *= ratio(k);
    }
  }
}

/// In the papers' notation, the candidate is floor((2a / (1/2 - |u|) + b) u + mean + shift).
struct Hat {
  double a;
  double b;
  double mean;
  double shift;
  double squeeze;
  double height;
};

/// Candidates that fail the squeeze get the exact test together, so that it is vectorised.
template <class Masses>
void reject(const Hat& hat, const Masses& log_masses, RandomStream& stream, std::span<double> out) {
  const double whole = std::floor(hat.mean);
  const double shift = (hat.mean - whole) + hat.shift;
  Batch candidates;
  Batch undecided;
  Batch levels;
  Batch log_mass;
  std::array<Index, batch_size> places;
  for (Index done = 0; done < std::ssize(out);) {
    const Index n = std::min(std::ssize(out) - done, batch_size);
    Index undecided_count = 0;
    for (Index i = 0; i < n; ++i) {
      const double u = stream.uniform() - 0.5;
      const double v = stream.uniform();
      const double margin = 0.5 - std::abs(u);
      candidates[i] = whole + std::floor((2 * hat.a / margin + hat.b) * u + shift);
      if (margin < 0.07 || v > hat.squeeze) {
        undecided[undecided_count] = candidates[i];
        levels[undecided_count] = v * hat.height / (hat.a / (margin * margin) + hat.b);
        places[undecided_count++] = i;
      }
    }
    if (undecided_count > 0) {
      log_masses(undecided_count, undecided, log_mass);
    }
    for (Index j = 0; j < undecided_count; ++j) {
      candidates[places[j]] = std::log(levels[j]) <= log_mass[j] ? undecided[j] : -1;
    }
    done = std::copy_if(candidates + 0, candidates + n, out.begin() + done,
                        [](double k) { return k >= 0; }) -
           out.begin();
  }
}

}  // namespace

void draw_poisson(double mean, RandomStream& stream, std::span<double> out) {
  if (mean < least_mean_for_rejection) {
    const double none = std::exp(-mean);
    const auto ratio = [=](int k) { return mean / (k + 1); };
    std::generate(out.begin(), out.end(), [&] { return invert(none, ratio, stream); });
    return;
  }
  const double b = 0.931 + 2.53 * std::sqrt(mean);
  const Hat hat{.a = -0.059 + 0.02483 * b,
                .b = b,
                .mean = mean,
                .shift = 0.43,
                .squeeze = 0.9277 - 3.6224 / (b - 2),
                .height = 1.1239 + 1.1328 / (b - 3.4)};
  const auto masses = [=](Index n, const double* k, double* to) {
    poisson_log_masses({mean}, n, k, to);
  };
  reject(hat, masses, stream, out);
}

void draw_binomial(double trials, double p, RandomStream& stream, std::span<double> out) {
  if (p > 0.5) {
    draw_binomial(trials, 1 - p, stream, out);
    std::transform(out.begin(), out.end(), out.begin(), [=](double k) { return trials - k; });
    return;
  }
  if (trials * p < least_mean_for_rejection) {
    const double none = std::exp(trials * std::log1p(-p));
    const auto ratio = [=, odds = p / (1 - p)](int k) { return odds * (trials - k) / (k + 1); };
    std::generate(out.begin(), out.end(), [&] { return invert(none, ratio, stream); });
    return;
  }
  const auto masses = [=](Index n, const double* k, double* to) {
    binomial_log_masses(trials, p, n, k, to);
  };
  const double mode = std::floor((trials + 1) * p);
  double log_peak = 0;
  masses(1, &mode, &log_peak);
  const double deviation = std::sqrt(trials * p * (1 - p));
  const double b = 1.15 + 2.53 * deviation;
  const Hat hat{.a = -0.0873 + 0.0248 * b + 0.01 * p,
                .b = b,
                .mean = trials * p,
                .shift = 0.5,
                .squeeze = 0.92 - 4.2 / b,
                .height = (2.83 + 5.1 / b) * deviation * std::exp(log_peak)};
  reject(hat, masses, stream, out);
}

}  // namespace relent::detail::inline kernels
