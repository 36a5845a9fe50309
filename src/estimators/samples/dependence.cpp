#include "estimators/samples/dependence.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "distributions/model/sample.hpp"
#include "estimators/samples/spread.hpp"
#include "math/scalar.hpp"
#include "relent/random.hpp"

namespace relent::detail::inline samples {
namespace {

/// `series` has the mean 0. Pairs of batches are merged again and again (Flyvbjerg and Petersen,
/// 1989), and each batch size whose sums scatter too much for independent rows gives an estimate.
double time_of(std::vector<double> series) {
  const auto sum_of_squares = [&] {
    return std::inner_product(series.begin(), series.end(), series.begin(), 0.0);
  };
  const double independent = sum_of_squares();
  // Where a few values have most of the variance, it is those that count as batches.
  const double telling =
      square(independent) / std::transform_reduce(series.begin(), series.end(), 0.0, std::plus(),
                                                  [](double x) { return square(x * x); });
  double time = 1;
  for (double size = 2; series.size() >= 24 && independent > 0; size *= 2) {
    for (std::size_t i = 0; i < series.size() / 2; ++i) {
      series[i] = series[2 * i] + series[2 * i + 1];
    }
    series.resize(series.size() / 2);
    const double ratio = sum_of_squares() / independent;
    // The cube root of a chi-square is nearly normal (Wilson and Hilferty, 1931).
    const double deviation =
        std::sqrt(2 * (1 - 1 / size) / (9 * std::min(static_cast<double>(series.size()), telling)));
    if (ratio > 1.3 && std::cbrt(ratio) > 1 + 4.5 * deviation) {
      time = std::max(time, ratio);
    }
    // Longer batches only add noise, unless a table interleaves many chains.
    if (time > 1 && size > 16 * time) {
      break;
    }
  }
  return time;
}

}  // namespace

Autocorrelation autocorrelation_of(const Sample& sample) {
  Autocorrelation longest;
  for (Index column = 0; column < sample.dimension(); ++column) {
    std::vector<double> x = column_of(sample, column);
    if (std::ranges::is_sorted(x) != std::ranges::is_sorted(x, std::greater())) {
      return {};
    }
    const Spread spread = spread_of(x);
    double mean = 0;
    for (Index i = 0; i < sample.size(); ++i) {
      x[i] = std::clamp(spread.standardise(x[i]), -4.0, 4.0);
      mean += weight_of(sample, i) * x[i] / static_cast<double>(sample.size());
    }
    for (Index i = 0; i < sample.size(); ++i) {
      x[i] = weight_of(sample, i) * (x[i] - mean);
    }
    if (const double time = time_of(std::move(x)); time > longest.time) {
      longest = {time, column};
    }
  }
  return longest;
}

double effective_size(const Sample& sample) {
  const std::span<const double> w = sample.weights();
  return w.empty() ? static_cast<double>(sample.size())
                   : square(std::reduce(w.begin(), w.end())) /
                         std::inner_product(w.begin(), w.end(), w.begin(), 0.0);
}

std::vector<Index> independent_rows(const Sample& sample, std::uint64_t seed, Index most) {
  const double time = autocorrelation_of(sample).time;
  const Index gap =
      std::max(time > 1 ? static_cast<Index>(std::ceil(2 * time)) : 1, 1 + sample.size() / most);
  const double largest = sample.weights().empty() ? 1 : std::ranges::max(sample.weights());
  RandomStream stream(seed);
  std::vector<Index> rows;
  for (Index row = 0; row < sample.size(); row += gap) {
    if (stream.uniform() * largest < weight_of(sample, row)) {
      rows.push_back(row);
    }
  }
  return rows;
}

Sample thinned(const Sample& sample, double rows) {
  const auto size = static_cast<double>(sample.size());
  // So many rows add about 2% to the variance, and the least leaves enough for any method.
  rows = std::max(std::min(rows, 8 * effective_size(sample)), 32.0);
  if (size <= rows && (sample.weights().empty() || size <= 32)) {
    return sample;
  }
  const double least = size / rows;
  std::vector<Index> kept;
  std::vector<double> weights;
  double owed = least / 2;
  for (Index row = 0; row < sample.size(); ++row) {
    const double weight = weight_of(sample, row);
    owed += std::min(weight, least);
    if (owed >= least) {
      owed -= least;
      kept.push_back(row);
      weights.push_back(std::max(weight, least));
    }
  }
  return picked(sample, kept, std::move(weights));
}

}  // namespace relent::detail::inline samples
