#include "distributions/model/unconstrained.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "distributions/model/loc_scale.hpp"
#include "math/arrays.hpp"
#include "math/batch.hpp"
#include "math/constants.hpp"

namespace relent::detail::inline model {
namespace {

/// The log of each point's distance from `edge` in `direction`, or NaN for one on the other side.
void log_distances(const Column& points, Index n, double edge, double direction, double* out) {
  Batch z;
  LocScale("edge", edge, 1).at(0, direction).measure(points, n, z, out);
  for (Index i = 0; i < n; ++i) {
    out[i] = std::signbit(z[i]) ? not_a_number : out[i];
  }
}

}  // namespace

UnconstrainedVariable::UnconstrainedVariable(Interval edges, double centre, double scale)
    : origin_(centre), scale_(scale) {
  if (std::isfinite(edges.lower) && std::isfinite(edges.upper)) {
    kind_ = Kind::between;
    origin_ = edges.lower;
    upper_ = edges.upper;
    scale_ = upper_ - origin_;
  } else if (std::isfinite(edges.lower) || std::isfinite(edges.upper)) {
    kind_ = Kind::from_edge;
    sign_ = std::isfinite(edges.lower) ? 1 : -1;
    origin_ = sign_ > 0 ? edges.lower : edges.upper;
  }
}

bool UnconstrainedVariable::is_usable() const {
  return std::isfinite(origin_) && scale_ > 1e-250 && scale_ < 1e250;
}

void UnconstrainedVariable::measure(const Column& points, Index n, double* t) const {
  if (kind_ == Kind::centred) {
    LocScale("centre", origin_, scale_).measure(points, n, t);
    // Half of |z| + sqrt(1 + z^2), whose logarithm gives asinh z in vector code.
    Batch halves;
    std::transform(t, t + n, +halves, [](double z) {
      return std::abs(z) < 1e9 ? (std::abs(z) + std::sqrt(1 + z * z)) / 2 : std::abs(z);
    });
    log_abs_each(n, halves, halves);
    std::transform(t, t + n, +halves, t,
                   [](double z, double log_half) { return std::copysign(log_half + log_two, z); });
    return;
  }
  log_distances(points, n, origin_, sign_, t);
  Batch log_units;
  if (kind_ == Kind::between) {
    log_distances(points, n, upper_, -1, log_units);
  } else {
    std::ranges::fill(log_units.first(n), std::log(scale_));
  }
  for (Index i = 0; i < n; ++i) {
    t[i] = sign_ * (t[i] - log_units[i]);
  }
}

double UnconstrainedVariable::measure(const Point& point) const {
  double t = 0;
  measure(OnePoint(point).column(), 1, &t);
  return t;
}

void UnconstrainedVariable::place(Index n, const double* t, double* log_slopes, Column& out) const {
  if (kind_ != Kind::from_edge) {
    kind_ == Kind::centred ? place_about_centre(n, t, log_slopes, out)
                           : place_between(n, t, log_slopes, out);
    return;
  }
  const LocScale edge = LocScale("edge", origin_, scale_).at(0, sign_);
  Batch log_z;
  for (Index i = 0; i < n; ++i) {
    log_z[i] = sign_ * t[i];
    log_slopes[i] += log_z[i] + edge.log_scale();
  }
  Batch z;
  exp_each(n, log_z, z);
  edge.place(n, z, log_z, out);
}

void UnconstrainedVariable::place_about_centre(Index n, const double* t, double* log_slopes,
                                               Column& out) const {
  const LocScale centre("centre", origin_, scale_);
  const double limit = 700 - std::abs(centre.log_scale());
  Batch z;
  Batch slopes;
  std::transform(t, t + n, +z, [=](double each) { return std::clamp(each, -limit, limit); });
  exp_each(n, z, z);
  for (Index i = 0; i < n; ++i) {
    const double inverse = 1 / z[i];
    slopes[i] = std::abs(t[i]) <= limit ? scale_ * (z[i] + inverse) / 2 : 0;
    z[i] = (z[i] - inverse) / 2;
  }
  log_abs_each(n, slopes, slopes);
  std::transform(log_slopes, log_slopes + n, +slopes, log_slopes, std::plus());
  centre.place(n, z, out);
}

// Each point is anchored at its nearer edge.
void UnconstrainedVariable::place_between(Index n, const double* t, double* log_slopes,
                                          Column& out) const {
  Batch odds;
  Batch log_sums;
  std::transform(t, t + n, +odds, [](double each) { return -std::abs(each); });
  exp_each(n, odds, odds);
  std::transform(+odds, odds + n, +log_sums, [](double each) { return 1 + each; });
  log_abs_each(n, log_sums, log_sums);
  const double log_scale = std::log(scale_);
  const std::array edges{origin_, upper_};
  out.form = Column::Form::anchored_with_log;
  for (Index i = 0; i < n; ++i) {
    out.origin[i] = edges[std::signbit(t[i]) ? 0 : 1];
    out.offset[i] = std::copysign(scale_ * odds[i] / (1 + odds[i]), -t[i]);
    out.log_offset[i] = log_scale - std::abs(t[i]) - log_sums[i];
    out.x[i] = out.origin[i] + out.offset[i];
    log_slopes[i] += out.log_offset[i] - log_sums[i];
  }
}

}  // namespace relent::detail::inline model
