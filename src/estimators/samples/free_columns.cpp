#include "estimators/samples/free_columns.hpp"

#include <algorithm>
#include <cmath>

#include "estimators/samples/dependence.hpp"
#include "estimators/samples/rows.hpp"
#include "estimators/samples/spread.hpp"
#include "math/linear_algebra/cholesky.hpp"

namespace relent::detail::inline samples {
namespace {

using SampleList = std::vector<const Sample*>;

/// Calls `visit` with up to about `most` evenly spaced rows of each sample.
template <class Visit>
void for_some_rows(const SampleList& samples, Index most, const Visit& visit) {
  for (const Sample* sample : samples) {
    for (Index i = 0; i < sample->size(); i += 1 + sample->size() / most) {
      visit(sample->values().data() + i * sample->dimension());
    }
  }
}

/// The sums of products of the columns and a leading column of ones. Each row is scaled to a
/// largest entry of 1, which keeps linear relations and stops an outlier from passing for one.
SquareMatrix gram_matrix(const SampleList& samples, Index dimension, Index most_rows) {
  std::vector<Spread> spreads;
  for (Index c = 0; c < dimension; ++c) {
    std::vector<double> column;
    for_some_rows(samples, most_rows, [&](const double* row) { column.push_back(row[c]); });
    spreads.push_back(spread_of(std::move(column)));
  }
  SquareMatrix gram(dimension + 1);
  std::vector<double> z(dimension + 1, 1);
  for_some_rows(samples, most_rows, [&](const double* row) {
    double largest = 1;
    for (Index c = 0; c < dimension; ++c) {
      z[c + 1] = spreads[c].standardise(row[c]);
      largest = std::max(largest, std::abs(z[c + 1]));
    }
    for (Index a = 0; a <= dimension; ++a) {
      const double factor = z[a] / largest / largest;
      for (Index b = 0; b <= a; ++b) {
        gram(a, b) += factor * z[b];
      }
    }
  });
  return gram;
}

/// By Gaussian elimination, passing over each column that the earlier ones explain.
std::vector<Index> independent_columns(SquareMatrix gram) {
  // Of a column's sum of squares. It is well above the rounding of the sums.
  constexpr double least_residual = 1e-12;
  const SquareMatrix original = gram;
  std::vector<Index> columns;
  for (Index pivot = 0; pivot < gram.size(); ++pivot) {
    if (gram(pivot, pivot) <= least_residual * original(pivot, pivot)) {
      continue;
    }
    if (pivot > 0) {
      columns.push_back(pivot - 1);
    }
    for (Index a = pivot + 1; a < gram.size(); ++a) {
      for (Index b = pivot + 1; b <= a; ++b) {
        gram(a, b) -= gram(a, pivot) / gram(pivot, pivot) * gram(b, pivot);
      }
    }
  }
  return columns;
}

std::vector<Index> independent_columns(const SampleList& samples, Index dimension) {
  // A few rows can show that all are independent, but only all rows that one is not.
  const std::vector<Index> columns = independent_columns(gram_matrix(samples, dimension, 2048));
  return std::ssize(columns) == dimension
             ? columns
             : independent_columns(gram_matrix(samples, dimension, limits::sample_values));
}

}  // namespace

std::vector<Index> free_columns(const SampleTask& task) {
  const bool on_simplex = task.model() != nullptr && task.model()->space_of(0) == Space::simplex;
  const Index dimension = task.dimension() - (on_simplex ? 1 : 0);
  std::vector<Index> columns = positions_below(dimension);
  if (task.has_two_samples()) {
    // Each sample is tried alone as well, since two far apart look like a line when pooled.
    columns = independent_columns({task.sides[Source::p].sample, task.sides[Source::q].sample},
                                  dimension);
    for (const Operand& side : task.sides) {
      if (std::vector<Index> own = independent_columns({side.sample}, dimension);
          own.size() > columns.size()) {
        columns = std::move(own);
      }
    }
  }
  return columns;
}

std::optional<Index> first_dependent_column(const SampleTask& task) {
  const Sample& sample = *task.sides[task.sampled()].sample;
  const std::vector<Index> needed = free_columns(task);
  const auto is_discrete = [&](Index c) {
    return task.model() != nullptr && task.model()->space_of(c) == Space::discrete;
  };
  // Too few distinct rows lie in a plane whatever they were drawn from.
  if (effective_size(sample) < 2 * task.sides[task.sampled()].autocorrelation_time *
                                   static_cast<double>(needed.size() + 2) ||
      std::ranges::any_of(needed, is_discrete)) {
    return std::nullopt;
  }
  const std::vector<Index> present = independent_columns({&sample}, std::ssize(needed));
  const auto missing = std::ranges::mismatch(needed, present).in1;
  return missing == needed.end() ? std::nullopt : std::optional(*missing);
}

}  // namespace relent::detail::inline samples
