#include "estimators/proposal/common_support.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "distributions/model/loc_scale.hpp"
#include "math/arrays.hpp"
#include "math/batch.hpp"
#include "math/constants.hpp"

namespace relent::detail::inline proposal {
namespace {

double sum_of_coordinates(const Points& points, Index i) {
  double sum = 0;
  for (Index c = 0; c < points.dimension(); ++c) {
    sum += points.values(c)[i];
  }
  return sum;
}

Interval common_range(const Pair& pair, Index coordinate) {
  const Interval p = pair.p.support_of(coordinate).value_or(Interval{-infinity, infinity});
  const Interval q = pair.q.support_of(coordinate).value_or(Interval{-infinity, infinity});
  const double margin = pair.p.space_of(coordinate) == Space::discrete ? 0.5 : 0;
  return {std::max(p.lower, q.lower) - margin, std::min(p.upper, q.upper) + margin};
}

}  // namespace

std::optional<Quartiles> quartiles_of(std::vector<double> values) {
  std::erase_if(values, [](double x) { return !std::isfinite(x); });
  std::ranges::sort(values);
  const std::size_t n = values.size();
  return n < 8 ? std::nullopt
               : std::optional(Quartiles{values[n / 2], values[3 * n / 4] - values[n / 4]});
}

std::optional<CommonSupport> CommonSupport::of(const Pair& pair) {
  constexpr Index n = 64;
  const Index dimension = pair.p.dimension();
  std::array buffers{PointBuffer(dimension, n), PointBuffer(dimension, n)};
  std::array draws{buffers[0].first(n), buffers[1].first(n)};
  RandomStream stream(0);
  pair.p.draw(stream, draws[0]);
  pair.q.draw(stream, draws[1]);

  CommonSupport space;
  space.is_simplex_ = pair.p.space_of(0) == Space::simplex;
  space.total_ = sum_of_coordinates(draws[0], 0);
  bool has_fixed_sum = true;
  for (Index i = 0; i < n; ++i) {
    has_fixed_sum = has_fixed_sum && sum_of_coordinates(draws[0], i) == space.total_;
  }
  Index largest = 0;
  for (Index c = 0; c < dimension; ++c) {
    const auto quartiles = [c](const Points& side) {
      return quartiles_of({side.values(c).begin(), side.values(c).end()}).value_or(Quartiles{});
    };
    const auto [narrow, wide] =
        std::minmax({quartiles(draws[0]), quartiles(draws[1])},
                    [](Quartiles a, Quartiles b) { return a.range < b.range; });
    // The map is nearly linear between the two sides, so that it keeps a normal's shape.
    const double spread = std::abs(wide.median - narrow.median) + 4 * narrow.range;
    const bool is_discrete = pair.p.space_of(c) == Space::discrete;
    const Interval range = common_range(pair, c);
    const UnconstrainedVariable variable(range, narrow.median,
                                         spread > 1e-100 && spread < 1e100 ? spread : 1);
    if (!(range.lower < range.upper) || !variable.is_usable()) {
      return std::nullopt;
    }
    space.coordinates_.push_back({c, variable, is_discrete});
    has_fixed_sum = has_fixed_sum && is_discrete;
    const auto size = [&](Index k) { return draws[0].values(k)[0] + draws[1].values(k)[0]; };
    largest = size(c) > size(largest) ? c : largest;
  }
  if (space.is_simplex_ || has_fixed_sum) {
    space.dependent_ = largest;
    space.coordinates_.erase(space.coordinates_.begin() + largest);
  }
  return space;
}

void CommonSupport::place(const Points& y, Points& x, double* log_jacobian) const {
  const Index n = y.size();
  std::fill_n(log_jacobian, n, 0.0);
  if (is_simplex_) {
    place_on_simplex(y, x, log_jacobian);
    return;
  }
  for (Index k = 0; k < dimension(); ++k) {
    const auto& [index, variable, is_discrete] = coordinates_[k];
    variable.place(n, y.values(k).data(), log_jacobian, x.detail_columns()[index]);
    if (is_discrete) {
      std::ranges::for_each(x.values(index), [](double& each) { each = std::rint(each) + 0.0; });
    }
  }
  if (dependent_) {
    const std::span<double> rest = x.values(*dependent_);
    for (Index i = 0; i < n; ++i) {
      rest[i] = 0;
      rest[i] = total_ - sum_of_coordinates(x, i);
    }
  }
}

// x is the softmax of (y, 0), and the Jacobian is the product of its coordinates.
void CommonSupport::place_on_simplex(const Points& y, Points& x, double* log_jacobian) const {
  const Index n = y.size();
  Batch log_sums;
  for (Index i = 0; i < n; ++i) {
    log_sums[i] = 0;
    for (Index k = 0; k < dimension(); ++k) {
      const auto [lesser, greater] = std::minmax({log_sums[i], y.values(k)[i]});
      log_sums[i] = greater + std::log1p(std::exp(lesser - greater));
    }
  }
  for (Index k = 0; k <= dimension(); ++k) {
    Batch log_x;
    for (Index i = 0; i < n; ++i) {
      log_x[i] = (k < dimension() ? y.values(k)[i] : 0) - log_sums[i];
      log_jacobian[i] += log_x[i];
    }
    Batch values;
    exp_each(n, log_x, values);
    LocScale("simplex", 0, 1)
        .place(n, values, log_x,
               x.detail_columns()[k < dimension() ? coordinates_[k].index : *dependent_]);
  }
}

void CommonSupport::invert(const Points& x, RandomStream& dither, Points& y) const {
  const Index n = x.size();
  Batch room;
  Batch log_dependent;
  if (is_simplex_) {
    LocScale("simplex", 0, 1).measure(x.detail_columns()[*dependent_], n, room, log_dependent);
  }
  for (Index k = 0; k < dimension(); ++k) {
    const auto& [index, variable, is_discrete] = coordinates_[k];
    const Column& column = x.detail_columns()[index];
    double* const t = y.values(k).data();
    if (is_simplex_) {
      LocScale("simplex", 0, 1).measure(column, n, room, t);
      std::transform(t, t + n, +log_dependent, t, std::minus());
    } else if (is_discrete) {
      dither.uniform(room.first(n));
      std::transform(column.x, column.x + n, +room, +room,
                     [](double count, double u) { return count + (u - 0.5); });
      variable.measure({.x = room, .origin = room, .offset = room, .log_offset = room}, n, t);
    } else {
      variable.measure(column, n, t);
    }
  }
}

void CommonSupport::measure(const Points& x, RandomStream& dither, Points& y,
                            double* log_jacobian) const {
  const Index n = x.size();
  invert(x, dither, y);
  std::array<bool, batch_size> is_outside{};
  for (Index i = 0; i < n; ++i) {
    is_outside[i] = !std::isfinite(sum_of_coordinates(y, i)) ||
                    (dependent_ && !is_simplex_ && sum_of_coordinates(x, i) != total_);
    for (Index k = 0; k < dimension() && is_outside[i]; ++k) {
      y.values(k)[i] = 0;
    }
  }
  PointBuffer buffer(x.dimension(), n);
  Points placed = buffer.first(n);
  place(y, placed, log_jacobian);
  for (Index i = 0; i < n; ++i) {
    log_jacobian[i] = is_outside[i] ? -infinity : log_jacobian[i];
  }
}

}  // namespace relent::detail::inline proposal
