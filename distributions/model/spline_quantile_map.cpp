// A quantile as a cubic spline, from a standard normal z to a variable t in which the family's
// tails are smooth. A point's weight is the family's density over the one that the spline gives it,
// so the spline's error costs a little variance and no bias.
#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "distributions/model/loc_scale.hpp"
#include "distributions/model/model.hpp"
#include "math/arrays.hpp"
#include "math/batch.hpp"
#include "math/constants.hpp"

namespace relent::detail::inline model {
namespace {

/// Just past the normal quantile of `least_uniform`.
constexpr double z_limit = 8.25;

double log_normal_density(double z) { return -z * z / 2 - log_sqrt_two_pi; }

/// The variable t: the log of the distance from an edge, the logit between two edges, or with none
/// the asinh of the distance from the median. An edge counts only if the mass comes near it.
class SplineVariable {
 public:
  explicit SplineVariable(const Model& model) {
    const Interval support = model.support();
    const double median = model.tail_quantile(0.5, Tail::lower).x();
    const auto comes_near = [&](double edge, Tail tail) {
      const double extreme = model.tail_quantile(least_uniform, tail).x();
      return std::isfinite(edge) && std::abs(extreme - edge) <= std::abs(median - edge) / 2;
    };
    const bool lower = comes_near(support.lower, Tail::lower);
    const bool upper = comes_near(support.upper, Tail::upper);
    if (lower && upper) {
      kind_ = Kind::between;
      origin_ = support.lower;
      upper_ = support.upper;
      scale_ = upper_ - origin_;
    } else if (lower || upper) {
      kind_ = Kind::from_edge;
      origin_ = lower ? support.lower : support.upper;
      sign_ = lower ? 1 : -1;
    } else {
      origin_ = median;
      scale_ = offset(model.tail_quantile(0.25, Tail::upper), median).z -
               offset(model.tail_quantile(0.25, Tail::lower), median).z;
    }
  }

  /// False if the origin or the scale is too near the limits of doubles.
  [[nodiscard]] bool is_usable() const {
    return std::isfinite(origin_) && scale_ > 1e-250 && scale_ < 1e250;
  }

  [[nodiscard]] double measure(const Point& point) const {
    const StandardPoint from_origin = offset(point, origin_);
    if (kind_ == Kind::centred) {
      return std::asinh(from_origin.z / scale_);
    }
    return kind_ == Kind::between ? from_origin.log_z - offset(point, upper_).log_z
                                  : sign_ * from_origin.log_z;
  }

  /// Writes the points x(t), and replaces each slope by log(slope * dx/dt).
  void place(Index n, const double* t, double* slopes, Column& out) const {
    if (kind_ == Kind::centred) {
      place_about_centre(n, t, slopes, out);
    } else if (kind_ == Kind::between) {
      place_between(n, t, slopes, out);
    } else {
      place_from_edge(n, t, slopes, out);
    }
  }

 private:
  enum class Kind { centred, from_edge, between };

  static StandardPoint offset(const Point& point, double origin) {
    return std::isfinite(origin) ? LocScale("qmc", origin, 1).measure(point) : StandardPoint{};
  }

  void place_about_centre(Index n, const double* t, double* slopes, Column& out) const {
    Batch z;
    exp_each(n, t, z);
    for (Index i = 0; i < n; ++i) {
      const double inverse = 1 / z[i];
      slopes[i] *= scale_ * (z[i] + inverse) / 2;
      z[i] = (z[i] - inverse) / 2;
    }
    log_abs_each(n, slopes, slopes);
    LocScale("qmc", origin_, scale_).place(n, z, out);
  }

  void place_from_edge(Index n, const double* t, double* slopes, Column& out) const {
    log_abs_each(n, slopes, slopes);
    Batch log_z;
    for (Index i = 0; i < n; ++i) {
      log_z[i] = sign_ * t[i];
      slopes[i] += log_z[i];
    }
    Batch z;
    exp_each(n, log_z, z);
    LocScale("qmc", origin_, 1).at(0, sign_).place(n, z, log_z, out);
  }

  // Each point is anchored at its nearer edge.
  void place_between(Index n, const double* t, double* slopes, Column& out) const {
    Batch odds;
    Batch log_sums;
    std::transform(t, t + n, odds + 0, [](double each) { return -std::abs(each); });
    exp_each(n, odds, odds);
    std::transform(odds + 0, odds + n, log_sums + 0, [](double each) { return 1 + each; });
    log_abs_each(n, log_sums, log_sums);
    log_abs_each(n, slopes, slopes);
    const double log_scale = std::log(scale_);
    const std::array edges{origin_, upper_};
    out.form = Column::Form::anchored_with_log;
    for (Index i = 0; i < n; ++i) {
      out.origin[i] = edges[std::signbit(t[i]) ? 0 : 1];
      out.offset[i] = std::copysign(scale_ * odds[i] / (1 + odds[i]), -t[i]);
      out.log_offset[i] = log_scale - std::abs(t[i]) - log_sums[i];
      out.x[i] = out.origin[i] + out.offset[i];
      slopes[i] += out.log_offset[i] - log_sums[i];
    }
  }

  Kind kind_ = Kind::centred;
  double origin_ = 0;
  double upper_ = 0;
  double scale_ = 1;
  double sign_ = 1;
};

class SplineQuantile final : public CubeMap {
 public:
  /// Hermite's cubics through the true quantile and its slope, at equal steps of z.
  SplineQuantile(const Model& model, const SplineVariable& variable, Index pieces)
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
      Batch z;
      Batch log_weights;
      for (Index i = 0; i < n; ++i) {
        z[i] = knot(start + i) + step_ / 5;
        log_weights[i] = 0;
      }
      Points points = buffer.first(n);
      map_normals(z, points, log_weights);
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
  SplineVariable variable_;
  double step_;
  /// Empty if the spline is of no use.
  std::vector<std::array<double, 4>> cubics_;
};

}  // namespace

SharedMap spline_quantile_map(const Model& model) {
  const SplineVariable variable(model);
  for (Index pieces = 64; variable.is_usable() && pieces <= 1024; pieces *= 2) {
    auto spline = std::make_shared<SplineQuantile>(model, variable, pieces);
    if (spline->is_close()) {
      return spline;
    }
  }
  return quantile_map(model);
}

}  // namespace relent::detail::inline model
