// Each divergence is a Bregman or Jensen gap of the log normaliser. The parts of its log Γ terms
// that grow with the shapes add up to a gap between the two means, so nothing of the size of a
// shape is left to cancel.
#include "math/special/gamma_divergences.hpp"

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

#include "math/constants.hpp"

namespace relent::detail::inline special {
namespace {

/// One over the mean, in units of one over the product of the two means.
Change inverse_mean(const Change& shape, const Change& scale) {
  return {shape.to * scale.to, shape.from * scale.from, -cross_difference(shape, scale.reversed())};
}

/// Weights the ends also by the shapes that they belong to.
WeightedMean reweight_by_shape(const Change& ends, const WeightedMean& shape, Wide mean) {
  return {ends, shape.from_weight * shape.ends.from / shape.mean,
          shape.to_weight * shape.ends.to / shape.mean, mean};
}

Change sum_of(const Change& x, const Change& y) {
  return {x.from + y.from, x.to + y.to, x.step + y.step};
}

Change total_of(std::span<const Change> shapes) {
  return std::accumulate(shapes.begin(), shapes.end(), Change{}, sum_of);
}

/// Each shape over the total. The step comes from the sum of the others, which a shape that dwarfs
/// them would round away.
std::vector<Change> shares_of(std::span<const Change> shapes, const Change& total) {
  std::vector<Change> shares(shapes.size());
  std::exclusive_scan(shapes.rbegin(), shapes.rend(), shares.rbegin(), Change{}, sum_of);
  Change before;
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    const Change others = sum_of(before, shares[i]);
    shares[i] = {shapes[i].from / total.from, shapes[i].to / total.to,
                 cross_difference(shapes[i], others) / (total.from * total.to)};
    before = sum_of(before, shapes[i]);
  }
  return shares;
}

}  // namespace

double gamma_kl(const Change& shape, const Change& scale) {
  return static_cast<double>(remainder_bregman_gap(shape) +
                             shape.to * log_bregman_gap(inverse_mean(shape, scale)));
}

double gamma_log_affinity(const Change& shape, const Change& scale, double alpha) {
  const WeightedMean shapes = weighted_mean(shape, alpha);
  // In units of one over the product of the two scales.
  const Wide rate = weighted_mean(scale.reversed(), alpha).mean;
  if (shapes.mean <= 0 || rate <= 0) {
    return infinity;
  }
  const WeightedMean inverse_means = reweight_by_shape(inverse_mean(shape, scale), shapes,
                                                       rate * shape.from * shape.to / shapes.mean);
  return static_cast<double>(0 - remainder_jensen_gap(shapes) -
                             shapes.mean * log_jensen_gap(inverse_means));
}

double dirichlet_kl(std::span<const Change> shapes) {
  const Change total = total_of(shapes);
  const std::vector<Change> shares = shares_of(shapes, total);
  Wide rests = -remainder_bregman_gap(total);
  Wide means = 0;
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    rests += remainder_bregman_gap(shapes[i]);
    means += x_log_x_bregman_gap(shares[i]);
  }
  return std::max(static_cast<double>(rests + total.to * means), 0.0);
}

double dirichlet_log_affinity(std::span<const Change> shapes, double alpha) {
  WeightedMean total = weighted_mean(total_of(shapes), alpha);
  total.mean = 0;
  std::vector<WeightedMean> blends;
  blends.reserve(shapes.size());
  for (const Change& shape : shapes) {
    blends.push_back(weighted_mean(shape, alpha));
    if (blends.back().mean <= 0) {
      return infinity;
    }
    total.mean += blends.back().mean;
  }
  const std::vector<Change> shares = shares_of(shapes, total.ends);
  Wide rests = -remainder_jensen_gap(total);
  Wide means = 0;
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    rests += remainder_jensen_gap(blends[i]);
    means += x_log_x_jensen_gap(reweight_by_shape(shares[i], total, blends[i].mean / total.mean));
  }
  const auto value = static_cast<double>(0 - rests - total.mean * means);
  return alpha < 1 ? std::min(value, 0.0) : std::max(value, 0.0);
}

}  // namespace relent::detail::inline special
