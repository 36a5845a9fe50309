#include "estimators/samples/sample_density.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "core/checks.hpp"
#include "estimators/samples/digamma.hpp"
#include "math/scalar.hpp"

namespace relent::detail::inline samples {
namespace {

/// A normal's tail is believed for so many nats across one ball, and is then continued as a power.
/// Otherwise one outlier could outweigh all the other rows.
double tempered(double log_ratio, Index dimension) {
  const double trusted = 6 + static_cast<double>(dimension) / 2;
  return log_ratio > -trusted ? log_ratio : -trusted * (1 + std::log(-log_ratio / trusted));
}

}  // namespace

SampleDensity::SampleDensity(const Rows& rows, Index neighbors, Pilot pilot)
    : pilot_(std::move(pilot)),
      charted_(has_pilot() ? pilot_.chart.mapped(rows) : Rows()),
      rows_(has_pilot() ? charted_ : rows),
      neighbors_(neighbors),
      tree_(neighbor_tree(rows_)),
      mean_weight_(std::reduce(rows.weights.begin(), rows.weights.end()) /
                   static_cast<double>(rows.size())) {
  for (const Index left_out : {0, 1}) {
    // The mass is beta distributed. The published estimators have log n in place of ψ(n + 1).
    const auto others = static_cast<double>(rows.size() - left_out);
    log_masses_[left_out] = digamma(static_cast<double>(neighbors)) -
                            (has_pilot() ? digamma(others + 1) : std::log(others));
  }
}

double SampleDensity::noise_variance() const {
  // ψ'(k), to 0.1% from k = 2.
  const auto k = static_cast<double>(neighbors_);
  return (1 + (0.5 + 1 / (6 * k)) / k) / k;
}

double SampleDensity::intrinsic_dimension() const {
  std::vector<Neighbor> found(std::min<Index>(9, rows_.size()));
  double sum = 0;
  double count = 0;
  for (Index row = 0; row < std::min<Index>(rows_.size(), 256); ++row) {
    tree_->search(rows_[row], found);
    for (std::size_t j = 1; j + 1 < found.size() && found[j].squared_distance > 0; ++j) {
      sum += std::log(found.back().squared_distance / found[j].squared_distance) / 2;
      ++count;
    }
  }
  return count / sum;
}

double SampleDensity::log_relative_weight(std::span<const Neighbor> neighbors) const {
  if (!is_weighted()) {
    return 0;
  }
  double sum = 0;
  double squares = 0;
  for (const Neighbor& neighbor : neighbors) {
    sum += rows_.weights[neighbor.row];
    squares += square(rows_.weights[neighbor.row]);
  }
  const auto k = static_cast<double>(neighbors_);
  // The log of a mean falls short by half its relative variance.
  const double shortfall = k > 1 ? (k * squares / square(sum) - 1) / (2 * (k - 1)) : 0;
  return std::log(sum / k / mean_weight_) + shortfall;
}

SampleDensity::Reader::Reader(const SampleDensity& density)
    : density_(density), found_(density.neighbors_ + 1), ball_(density.rows_.dimension) {}

std::span<const Neighbor> SampleDensity::Reader::neighbors() const {
  return std::span(found_).subspan(met_itself() ? 1 : 0, density_.neighbors_);
}

Reading SampleDensity::Reader::log_density(const double* point, Index fold) {
  density_.tree_->search(point, found_);
  const double squared_radius = neighbors().back().squared_distance;
  if (squared_radius < 1e-290) {
    refuse("knn: " + std::to_string(found_.size()) +
           " rows are too close together, beside the spread of the rest, for their distances to "
           "be measured; take logarithms of a column that spans many orders of magnitude");
  }
  const double level = density_.log_masses_[met_itself() ? 1 : 0] +
                       density_.log_relative_weight(neighbors()) - ball_.log_volume(squared_radius);
  if (!density_.has_pilot() || (met_itself() && squared_radius > square(stray_distance))) {
    return {level, level};
  }
  const Index dimension = density_.rows_.dimension;
  const auto& [mixture, shortfall] = density_.pilot_.folds[fold];
  const double shape = ball_.log_centre_over_mean(mixture, point, squared_radius);
  const double offset = shortfall - (met_itself() ? density_.pilot_.optimism : 0);
  // The neighbours correct the fit's noise, except for what is finer than the ball. The quotient is
  // a coordinate's variance over the ball, and the sample's own is 1.
  const double unseen = -std::expm1(-3 * squared_radius / static_cast<double>(dimension + 2));
  // Radii and offsets at the two ends of the range of doubles leave the pilot with nothing to say.
  return {level + (std::isfinite(shape) ? tempered(shape, dimension) : 0) + unseen * offset,
          ball_.log_centre() + offset};
}

}  // namespace relent::detail::inline samples
