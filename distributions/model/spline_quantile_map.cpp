// A quantile as a cubic spline, from a standard normal z to a variable t in which the family's
// tails are smooth. A point's weight is the family's density over the one that the spline gives it,
// so the spline's error costs a little variance and no bias.
#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "distributions/model/model.hpp"
#include "distributions/model/unconstrained.hpp"
#include "math/arrays.hpp"
#include "math/batch.hpp"
#include "math/constants.hpp"

namespace relent::detail::inline model {
namespace {

/// Just past the normal quantile of `least_uniform`.
constexpr double z_limit = 8.25;

double log_normal_density(double z) { return -z * z / 2 - log_sqrt_two_pi; }

/// The variable t for a model. An edge counts only if the mass comes near it.
UnconstrainedVariable variable_of(const Model& model) {
  const double median = model.tail_quantile(0.5, Tail::lower).x();
  const auto edge = [&](double end, Tail tail) {
    const double extreme = model.tail_quantile(least_uniform, tail).x();
    const bool is_near = std::abs(extreme - end) <= std::abs(median - end) / 2;
    return is_near ? end : tail == Tail::lower ? -infinity : infinity;
  };
  const auto from_median = [&](Tail tail) {
    const Point quartile = model.tail_quantile(0.25, tail);
    return (quartile.origin - median) + quartile.offset;
  };
  const Interval edges{edge(model.support().lower, Tail::lower),
                       edge(model.support().upper, Tail::upper)};
  const bool has_edge = std::isfinite(edges.lower) || std::isfinite(edges.upper);
  return {edges, median, has_edge ? 1 : from_median(Tail::upper) - from_median(Tail::lower)};
}

class SplineQuantile final : public CubeMap {
 public:
  /// Hermite's cubics through the true quantile and its slope, at equal steps of z.
  SplineQuantile(const Model& model, const UnconstrainedVariable& variable, Index pieces)
      : model_(model), variable_(variable), step_(2 * z_limit / static_cast<double>(pieces)) {
    std::vector<double> t(pieces + 1);
    for (Index k = 0; k <= pieces; ++k) {
      const double z = knot(k);
      t[k] = variable.measure(
          model.tail_quantile(normal_cdf(-std::abs(z)), z <= 0 ? Tail::lower : Tail::upper));
    }
    // Further out, the log density and the log of dx/dt cancel to fewer than 9 digits.
    if (!std::ranges::all_of(t, [](double each) { return std::abs(each) < 1e7; })) {
      return;
    }
    std::vector<double> rises(t.size(), 1.0);
    PointBuffer buffer(1);
    for_each_piece(pieces + 1, buffer.capacity(), [&](Index start, Index n) {
      Points points = buffer.first(n);
      place(&t[start], &rises[start], points);
    });
    for (Index k = 0; k <= pieces; ++k) {
      rises[k] = step_ * std::exp(log_normal_density(knot(k)) - rises[k]);
    }
    for (Index k = 0; k < pieces; ++k) {
      const double rise = t[k + 1] - t[k];
      // Fritsch and Carlson's (1980) condition for a cubic that only rises.
      if (!(rises[k] > 0 && rises[k + 1] > 0 && rises[k] < 3 * rise && rises[k + 1] < 3 * rise)) {
        cubics_.clear();
        return;
      }
      cubics_.push_back({t[k], rises[k], 3 * rise - 2 * rises[k] - rises[k + 1],
                         rises[k] + rises[k + 1] - 2 * rise});
    }
  }

  /// Whether the weights are near 1, a fifth of the way along each piece, where they are furthest.
  [[nodiscard]] bool is_close() const {
    PointBuffer buffer(1);
    bool is_bounded = !cubics_.empty();
    double variance = 0;
    for_each_piece(std::ssize(cubics_), buffer.capacity(), [&](Index start, Index n) {
      std::vector<double> z(n);
      Batch log_weights;
      for (Index i = 0; i < n; ++i) {
        z[i] = knot(start + i) + step_ / 5;
        log_weights[i] = 0;
      }
      Points points = buffer.first(n);
      map_normals(z.data(), points, log_weights);
      for (Index i = 0; i < n; ++i) {
        is_bounded = is_bounded && std::abs(log_weights[i]) < 0.1;
        variance += step_ * std::exp(log_normal_density(z[i])) * log_weights[i] * log_weights[i];
      }
    });
    return is_bounded && variance < 1e-10;
  }

  void map(Uniforms uniforms, Points& out, double* log_weights) const override {
    Batch z;
    normal_quantile_each(out.size(), uniforms[0], z);
    map_normals(z, out, log_weights);
  }

 private:
  [[nodiscard]] double knot(Index k) const { return static_cast<double>(k) * step_ - z_limit; }

  /// Replaces each slope by the log of its product with the density of t.
  void place(const double* t, double* slopes, Points& out) const {
    const Index n = out.size();
    log_abs_each(n, slopes, slopes);
    variable_.place(n, t, slopes, out.detail_columns()[0]);
    Batch log_densities;
    model_.log_density(out, log_densities.first(n));
    for (Index i = 0; i < n; ++i) {
      slopes[i] += log_densities[i];
    }
  }

  void map_normals(const double* z, Points& out, double* log_weights) const {
    const Index n = out.size();
    if (n <= 0) {
      return;
    }
    const double inverse_step = 1 / step_;
    Batch t;
    Batch slopes;
    for (Index i = 0; i < n; ++i) {
      const double position = (z[i] + z_limit) * inverse_step;
      const auto k = static_cast<Index>(position);
      const double s = position - static_cast<double>(k);
      const auto& [a, b, c, d] = cubics_[k];
      t[i] = a + s * (b + s * (c + s * d));
      slopes[i] = (b + s * (2 * c + 3 * d * s)) * inverse_step;
    }
    place(t, slopes, out);
    for (Index i = 0; i < n; ++i) {
      log_weights[i] += slopes[i] - log_normal_density(z[i]);
    }
  }

  const Model& model_;
  UnconstrainedVariable variable_;
  double step_;
  /// Empty if the spline is of no use.
  std::vector<std::array<double, 4>> cubics_;
};

}  // namespace

SharedMap spline_quantile_map(const Model& model) {
  const UnconstrainedVariable variable = variable_of(model);
  for (Index pieces = 64; variable.is_usable() && pieces <= 1024; pieces *= 2) {
    auto spline = std::make_shared<SplineQuantile>(model, variable, pieces);
    if (spline->is_close()) {
      return spline;
    }
  }
  return quantile_map(model);
}

}  // namespace relent::detail::inline model
