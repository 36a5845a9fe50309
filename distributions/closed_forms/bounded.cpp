// Closed forms between families on an interval.
#include <algorithm>
#include <array>
#include <cmath>

#include "distributions/closed_forms/formulas.hpp"
#include "distributions/families/families.hpp"
#include "distributions/kernels/standard_truncated_normal.hpp"
#include "math/constants.hpp"
#include "math/special/gamma_divergences.hpp"
#include "math/special/total_variation.hpp"

namespace relent::detail::inline closed_forms {
namespace {

/// Compares the rounded edges, as supports are compared everywhere.
bool lies_within(const Model& inner, const Model& outer) {
  const Interval a = inner.support();
  const Interval b = outer.support();
  return a.lower >= b.lower && a.upper <= b.upper;
}

/// The log of the ratio of the widths of two uniforms, of which one lies within the other.
double log_width_ratio(const Model& outer, const Model& inner) {
  return std::max(log_scale_ratio(outer, inner), 0.0);
}

/// The log of a uniform p's mass in q's support, where neither support lies within the other.
double log_mass_within(const Model& p, const Model& q) {
  const Wide width = scale_of(p);
  const Wide shift = loc_shift(p, q);
  const Wide kept = shift > 0 ? width - shift : scale_of(q) + shift;
  const Wide lost = shift > 0 ? shift : (width - scale_of(q)) - shift;
  const bool apart =
      p.support().upper <= q.support().lower || q.support().upper <= p.support().lower;
  return apart || kept <= 0 ? -infinity
                            : static_cast<double>(Change{width, kept, -lost}.log_growth());
}

std::array<Change, 2> beta_shapes(const Model& p, const Model& q) {
  return {Change{shape_of(p, 0), shape_of(q, 0)}, Change{shape_of(p, 1), shape_of(q, 1)}};
}

}  // namespace

std::optional<double> kl_uniform(const Model& p, const Model& q) {
  return lies_within(p, q) ? log_width_ratio(q, p) : infinity;
}

std::optional<double> log_affinity_uniform(const Model& p, const Model& q, double alpha) {
  if (lies_within(p, q)) {
    return (alpha - 1) * log_width_ratio(q, p);
  }
  if (alpha > 1) {
    return infinity;
  }
  if (lies_within(q, p)) {
    return -alpha * log_width_ratio(p, q);
  }
  return alpha * log_mass_within(p, q) + (1 - alpha) * log_mass_within(q, p);
}

std::optional<double> tv_uniform(const Model& p, const Model& q) {
  return uniform_total_variation(loc_shift(p, q), scale_change(p, q));
}

std::optional<double> kl_beta(const Model& p, const Model& q) {
  return dirichlet_kl(beta_shapes(p, q));
}

std::optional<double> log_affinity_beta(const Model& p, const Model& q, double alpha) {
  return dirichlet_log_affinity(beta_shapes(p, q), alpha);
}

// Where q is the same normal on a wider interval, p / q is a constant.
std::optional<double> kl_truncated_normal(const Model& p, const Model& q) {
  const StandardTruncatedNormal& inner = truncated_normal_slice(p, Tail::lower);
  const StandardTruncatedNormal& outer = truncated_normal_slice(q, Tail::lower);
  if (outer.a() > inner.a() || outer.b() < inner.b()) {
    return std::nullopt;
  }
  const auto mass_below = [](const StandardTruncatedNormal& wide, double z) {
    const double depth = z - wide.a();
    return z == wide.a() ? 0 : std::exp(wide.log_cdf(z - wide.mode(), {depth, std::log(depth)}));
  };
  const double outside =
      mass_below(outer, inner.a()) + mass_below(truncated_normal_slice(q, Tail::upper), -inner.b());
  return outside < 0.5 ? -std::log1p(-outside)
                       : outer.log_mass() - inner.log_mass() +
                             (inner.mode() - outer.mode()) * (inner.mode() / 2 + outer.mode() / 2);
}

std::optional<double> log_affinity_truncated_normal(const Model& p, const Model& q, double alpha) {
  const std::optional<double> log_ratio = kl_truncated_normal(p, q);
  return log_ratio ? std::optional((alpha - 1) * *log_ratio) : std::nullopt;
}

std::optional<double> kl_log_uniform(const Model& p, const Model& q) {
  const double below = log_of_ratio(shape_of(p), shape_of(q));
  const double above = log_of_ratio(shape_of(q, 1), shape_of(p, 1));
  return below < 0 || above < 0
             ? infinity
             : std::log1p((below + above) / log_of_ratio(shape_of(p, 1), shape_of(p)));
}

}  // namespace relent::detail::inline closed_forms
