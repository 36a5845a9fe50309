#include "estimators/significance/p_values.hpp"

#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"
#include "estimators/samples/dependence.hpp"
#include "estimators/samples/rows.hpp"
#include "estimators/significance/association.hpp"
#include "math/arrays.hpp"

namespace relent::detail::inline significance {
namespace {

/// The first `count` columns of some samples, stacked, and then a column that tells the samples
/// apart. It is empty if a sample has no rows left.
std::vector<BinnedColumn> stacked_columns(std::span<const Sample> samples, Index count,
                                          Index threads) {
  std::vector<std::vector<Index>> rows;
  for (const Sample& sample : samples) {
    if (rows.emplace_back(independent_rows(sample, rows.size(), 1 << 17)).empty()) {
      return {};
    }
  }
  std::vector<BinnedColumn> columns(count + 1);
  parallel_for(count + 1, threads, [&](Index c) {
    std::vector<double> values;
    for (std::size_t k = 0; k < samples.size(); ++k) {
      for (const Index row : rows[k]) {
        values.push_back(c < count ? samples[k].values()[row * samples[k].dimension() + c]
                                   : static_cast<double>(k));
      }
    }
    columns[c] = binned(values, c < count && !samples[0].categories(c).empty());
  });
  return columns;
}

/// Bonferroni's rule over `count` tests.
template <class Test>
double combined(Index count, Index threads, const Test& test) {
  std::vector<double> p_values(count + 1, 1);
  parallel_for(count, threads,
               [&](Index i) { p_values[i] = test(i) * static_cast<double>(count); });
  return std::ranges::min(p_values);
}

}  // namespace

double p_value_of_equal_columns(const BySource<Sample>& samples) {
  const std::vector<BinnedColumn> columns = stacked_columns(samples, 1, 1);
  return columns.empty() ? 1 : association_p_value(columns[0], columns[1]);
}

double p_value_of_equal_correlations(const BySource<Sample>& samples, Index threads) {
  // The pairs grow as the square of the columns.
  const Index count = std::min<Index>(samples[Source::p].dimension(), 128);
  const std::vector<BinnedColumn> columns = stacked_columns(samples, count, threads);
  std::vector<std::pair<Index, Index>> pairs;
  for (Index a = 0; a + 1 < std::ssize(columns); ++a) {
    for (Index b = 0; b < a; ++b) {
      pairs.emplace_back(a, b);
    }
  }
  return combined(std::ssize(pairs), threads, [&](Index i) {
    return association_p_value(product_of(columns[pairs[i].first], columns[pairs[i].second]),
                               columns.back());
  });
}

double p_value_of_independence(const Sample& joint, Index x_columns, Index threads) {
  const std::vector<BinnedColumn> columns =
      stacked_columns({&joint, 1}, joint.dimension(), threads);
  const Index y_columns = joint.dimension() - x_columns;
  return combined(columns.empty() ? 0 : x_columns * y_columns, threads, [&](Index i) {
    return association_p_value(columns[i / y_columns], columns[x_columns + i % y_columns]);
  });
}

double p_value_of_zero(const Estimate& estimate) {
  // The interval is wider than the standard error alone says if that has few degrees of freedom.
  const double error = (estimate.interval().upper - estimate.value()) / normal_quantile(0.975);
  return error > 0 && std::isfinite(error) ? normal_cdf(-estimate.value() / error) : 1;
}

std::vector<double> holm_adjusted(const std::vector<double>& p_values) {
  std::vector<double> adjusted(p_values.size());
  auto left = static_cast<double>(p_values.size());
  double highest = 0;
  for (const Index i : sorted_order(p_values, 1, 0)) {
    adjusted[i] = highest = std::clamp(left-- * p_values[i], highest, 1.0);
  }
  return adjusted;
}

}  // namespace relent::detail::inline significance
