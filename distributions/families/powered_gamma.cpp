#include "distributions/families/powered_gamma.hpp"

#include <cmath>

#include "math/special/functions.hpp"
#include "math/special/incomplete.hpp"

#include <hwy/foreach_target.h>

#include "distributions/kernels/edge_density-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline families {

void powered_gamma_log_density(const LocScale& edge, const Column& points, Index n, bool squares,
                               double order, double log_constant, double* out) {
  const auto formula = [=](V z, V log_z) HWY_ATTR {
    return mul_add(order, log_z, log_constant) - (squares ? 0.5 * z * z : 0.5 / z);
  };
  density_from_edge(edge, nullptr, points, n, formula, out);
}

void powered_gamma_slope(Index n, bool squares, double order, const double* standard, double* out) {
  const auto kernel = [=](V z, Out result) HWY_ATTR {
    result = select(has_sign_bit(z), 0, squares ? order / z - z : (order + 0.5 / z) / z);
  };
  transform(n, kernel, standard, into(out));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline families
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline families {

HWY_EXPORT(powered_gamma_log_density);
HWY_EXPORT(powered_gamma_slope);

PoweredGammaFamily::PoweredGammaFamily(const Family& family, double loc, double scale, double shape,
                                       Power power)
    : ContinuousFamily(family, {loc, scale}),
      shape_(shape),
      squares_(power == Power::square),
      exponent_(squares_ ? 2 : -1),
      order_(shape * exponent_ - 1),
      log_constant_(std::log(std::abs(exponent_)) - shape * log_two - log_gamma(shape)) {}

double PoweredGammaFamily::tail_probability(const Point& point, Tail tail) const {
  const StandardPoint at = loc_scale().measure(point);
  if (std::signbit(at.z)) {
    return tail == Tail::lower ? 0 : 1;
  }
  const double y = squares_ ? 0.5 * at.z * at.z : 0.5 / at.z;
  const double log_y = std::isnormal(y) ? std::log(y) : exponent_ * at.log_z - log_two;
  const LogTails tails = incomplete_gamma(shape_, {y, log_y, shape_ - y});
  return std::exp((tail == Tail::lower) == squares_ ? tails.lower : tails.upper);
}

Point PoweredGammaFamily::tail_quantile(double probability, Tail tail) const {
  const GammaArgument y =
      inverse_incomplete_gamma(shape_, probability, (tail == Tail::upper) == squares_);
  const double log_z = (y.log_z + log_two) / exponent_;
  const double z = squares_ ? std::sqrt(2 * y.z) : 0.5 / y.z;
  return loc_scale().place({std::isnormal(y.z) ? z : std::exp(log_z), log_z});
}

std::optional<TailExpansion> PoweredGammaFamily::expansion_at_end(Tail end) const {
  const long double scale = this->scale();
  TailExpansion terms{power_law(end == Tail::upper ? order_ : -order_)};
  if (squares_ && end == Tail::upper) {
    terms.push_back({.coefficient = -0.5L / (scale * scale), .power = 2});
    if (loc() != 0) {
      terms.push_back({.coefficient = loc() / (scale * scale), .power = 1});
    }
  } else if (!squares_ && end == Tail::lower) {
    terms.push_back({.coefficient = -scale / 2, .power = 1});
  }
  return terms;
}

void PoweredGammaFamily::log_density_batch(const Column& points, Index n, double* out) const {
  const double constant = log_constant_ - log_scale();
  HWY_DYNAMIC_DISPATCH(powered_gamma_log_density)
  (loc_scale(), points, n, squares_, order_, constant, out);
}

void PoweredGammaFamily::standard_slope(const Column& points, Index n, double* out) const {
  loc_scale().measure(points, n, out);
  HWY_DYNAMIC_DISPATCH(powered_gamma_slope)(n, squares_, order_, out, out);
}

double PoweredGammaFamily::standard_entropy() const {
  const double mean_log_z =
      (std::log(2 * shape_) - scaled_digamma_gap(shape_) / shape_) / exponent_;
  return shape_ - log_constant_ - order_ * mean_log_z;
}

}  // namespace relent::detail::inline families
#endif
