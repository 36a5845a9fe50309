#include "distributions/families/standard_gamma.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "distributions/families/families.hpp"
#include "distributions/kernels/gamma_sampler.hpp"
#include "math/batch.hpp"
#include "math/special.hpp"
#include "math/special_incomplete.hpp"

#include <hwy/foreach_target.h>

#include "distributions/kernels/edge_density-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline families {

void gamma_log_density(const LocScale& edge, const Column& points, Index n, double a,
                       double log_constant, double* out) {
  const auto formula = [=](V z, V log_z)
                           HWY_ATTR { return log_power(a - 1, log_z) + (log_constant - z); };
  density_from_edge(edge, nullptr, points, n, formula, out);
}

void gamma_slope(Index n, double a, const double* standard, double* out) {
  const auto kernel = [=](V z, Out result) HWY_ATTR {
    result = select(has_sign_bit(z), 0, a == 1 ? splat(-1) : (a - 1) / z - 1);
  };
  transform(n, kernel, standard, into(out));
}

void gamma_central_slope(Index n, double a, const double* standard, const double* deviation,
                         double* out) {
  const auto kernel = [=](V z, V u, V plain, Out result) HWY_ATTR {
    result = select(hn::Abs(u) < 0.5, mul_add(u, -a, -1) / z, plain);
  };
  transform(n, kernel, standard, deviation, out, into(out));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline families
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline families {

HWY_EXPORT(gamma_log_density);
HWY_EXPORT(gamma_slope);
HWY_EXPORT(gamma_central_slope);

StandardGamma::StandardGamma(double a, const LocScale& loc_scale)
    : a_(a),
      loc_scale_(loc_scale),
      centre_(a < concentrated_shape ? std::nullopt : std::optional(Centre(loc_scale, a))),
      log_constant_((centre_ ? gamma_log_height(a) - std::log(a) : -log_gamma(a)) -
                    loc_scale.log_scale()) {}

void StandardGamma::draw(RandomStream& stream, Index n, Column& out) const {
  // In place, which keeps the batch in the first-level cache.
  draw_standard_gamma(a_, stream, n, out.offset, out.log_offset);
  loc_scale_.place(n, out.offset, out.log_offset, out);
}

void StandardGamma::log_density(const Column& points, Index n, double* out) const {
  if (centre_) {
    std::fill_n(out, n, log_constant_);
    centre_->add_log_factor(a_, points, n, out);
    return;
  }
  HWY_DYNAMIC_DISPATCH(gamma_log_density)(loc_scale_, points, n, a_, log_constant_, out);
}

void StandardGamma::slope(const Column& points, Index n, double* out) const {
  Batch z;
  loc_scale_.measure(points, n, z);
  HWY_DYNAMIC_DISPATCH(gamma_slope)(n, a_, z, out);
  if (centre_) {
    Batch u;
    centre_->deviation(points, n, z, u);
    HWY_DYNAMIC_DISPATCH(gamma_central_slope)(n, a_, z, u, out);
  }
}

double StandardGamma::tail_probability(const Point& point, Tail tail) const {
  const Standard at = loc_scale_.measure(point);
  if (std::signbit(at.z)) {
    return tail == Tail::lower ? 0 : 1;
  }
  const double u = centre_ ? centre_->deviation(point, at.z) : 1;
  const double shortfall = std::abs(u) < 0.5 ? -a_ * u : a_ - at.z;
  const LogTails tails = incomplete_gamma(a_, {at.z, at.log_z, shortfall});
  return std::exp(tail == Tail::lower ? tails.lower : tails.upper);
}

Point StandardGamma::tail_quantile(double probability, Tail tail) const {
  const GammaArgument at = inverse_incomplete_gamma(a_, probability, tail == Tail::upper);
  const double u = -at.shortfall / a_;
  return centre_ && std::abs(u) < 0.5 ? centre_->place(u) : loc_scale_.place({at.z, at.log_z});
}

Decay gamma_expansion(GammaParameters gamma, Tail end) {
  const Wide shape = gamma.shape;
  if (end == Tail::lower) {
    return edge_expansion(shape);
  }
  const Term fall{.coefficient = -1.0L / gamma.scale, .power = 1};
  return shape == 1 ? Decay{fall} : Decay{fall, power_law(shape - 1)};
}

GammaParameters gamma_parameters(const Model& model) {
  const double scale = model.arguments().back().number();
  const double shape = model.is_of(exponential_family()) ? 1 : model.arguments()[0].number();
  if (model.is_of(chi_square_family())) {
    return {std::max(shape / 2, std::numeric_limits<double>::denorm_min()), 2 * scale};
  }
  return {shape, scale};
}

Decay edge_expansion(Wide a) { return a == 1 ? Decay{} : Decay{power_law(1), power_law(-a)}; }

Moments standard_gamma_moments(double a) { return {a, a, 2 / std::sqrt(a), 6 / a}; }

// a + log Γ(a) + (1 - a) ψ(a), with the terms that grow with a cancelled by hand.
double standard_gamma_entropy(double a) {
  return 0.5 * std::log(a) + log_sqrt_two_pi + stirling_error(a) +
         (a - 1) / a * scaled_digamma_gap(a);
}

}  // namespace relent::detail::inline families
#endif
