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

/// The shape that is largest in p, and the sum of the others.
struct LargestShape {
  std::size_t index = 0;
  Change shape{};
  Change others{};

  explicit LargestShape(std::span<const Change> shapes)
      : index(std::ranges::max_element(shapes, {}, &Change::from) - shapes.begin()),
        shape(shapes[index]),
        others(sum_of(total_of(shapes.first(index)), total_of(shapes.subspan(index + 1)))) {}

  /// The shape plus `weight` times the others.
  [[nodiscard]] Change plus_others(Wide weight) const {
    return sum_of(shape, {weight * others.from, weight * others.to, weight * others.step});
  }
  [[nodiscard]] Wide share_of_others() const {
    return std::max(others.from / shape.from, others.to / shape.to);
  }
};

/// f(1) - f(0), for an f that is analytic within 1 / `smallness` of 0. Where the two values would
/// cancel, it comes from the quartic through five points that are farther apart.
template <class Function>
Wide rise_from_zero_to_one(const Function& f, Wide smallness) {
  const Wide h = 2e-4L / smallness;
  const Wide at_zero = f(0);
  if (h < 2) {
    return f(1) - at_zero;
  }
  const Wide near_up = f(h) - at_zero;
  const Wide near_down = f(-h) - at_zero;
  const Wide far_up = f(2 * h) - at_zero;
  const Wide far_down = f(-2 * h) - at_zero;
  const Wide s = 1 / h;
  const Wide odd = (near_up - near_down) / 2;
  const Wide even = near_up + near_down;
  // Stirling's interpolation formula.
  return s * odd + s * s * even / 2 +
         s * (s * s - 1) *
             (((far_up - far_down) / 2 - 2 * odd) / 6 + s * (far_up + far_down - 4 * even) / 24);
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
  const LargestShape largest(shapes);
  // The gaps of the total and of the largest shape nearly cancel if the other shapes are small.
  Wide rests = -rise_from_zero_to_one(
      [&](Wide weight) { return remainder_bregman_gap(largest.plus_others(weight)); },
      largest.share_of_others());
  Wide means = 0;
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    rests += i == largest.index ? 0 : remainder_bregman_gap(shapes[i]);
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
  const LargestShape largest(shapes);
  const Wide largest_mean = blends[largest.index].mean;
  Wide others_mean = 0;
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    others_mean += i == largest.index ? 0 : blends[i].mean;
  }
  Wide rests = -rise_from_zero_to_one(
      [&](Wide weight) {
        return remainder_jensen_gap({largest.plus_others(weight), total.from_weight,
                                     total.to_weight, largest_mean + weight * others_mean});
      },
      std::max(largest.share_of_others(), others_mean / largest_mean));
  Wide means = 0;
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    rests += i == largest.index ? 0 : remainder_jensen_gap(blends[i]);
    means += x_log_x_jensen_gap(reweight_by_shape(shares[i], total, blends[i].mean / total.mean));
  }
  const auto value = static_cast<double>(0 - rests - total.mean * means);
  return alpha < 1 ? std::min(value, 0.0) : std::max(value, 0.0);
}

}  // namespace relent::detail::inline special
