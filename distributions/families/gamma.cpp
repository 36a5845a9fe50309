// The gamma distribution:
//   f(z) = z^(a - 1) e^-z / Γ(a) for z >= 0.
// Draws are Marsaglia and Tsang's. The log density is within about 1e-13, and tails and quantiles
// within a relative 1e-12, for any shape.
// The chi-square distribution is the gamma distribution with a = df / 2 and twice the scale.
#include "distributions/families/gamma.hpp"

#include <limits>

#include "core/text.hpp"
#include "distributions/families/prelude.hpp"
#include "distributions/kernels/gamma_sampler.hpp"
#include "distributions/kernels/precise_centre.hpp"
#include "math/special/functions.hpp"
#include "math/special/incomplete.hpp"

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
namespace relent {
namespace detail::inline families {
namespace {

HWY_EXPORT(gamma_log_density);
HWY_EXPORT(gamma_slope);
HWY_EXPORT(gamma_central_slope);

LocScale doubled(const LocScale& loc_scale) {
  if (loc_scale.scale() > largest_double / 2) {
    refuse("chi_square: scale must be at most half the largest double, got " +
           format_number(loc_scale.scale()));
  }
  return loc_scale.at(0, 2);
}

class GammaModel final : public TabulatedFamily {
 public:
  /// `shape` is a gamma's a, or a chi-square's df.
  GammaModel(const Family& family, double shape, double loc, double scale)
      : TabulatedFamily(
            family, {require_positive(family.name, family.parameters[0].name, shape), loc, scale}),
        a_(gamma_parameters(*this).shape),
        stretch_(is_of(chi_square_family()) ? 2 : 1),
        units_(stretch_ == 2 ? doubled(loc_scale()) : loc_scale()),
        centre_(a_ < concentrated_shape ? nullptr : std::make_unique<PreciseCentre>(units_, a_)),
        log_constant_((centre_ ? gamma_log_peak(a_) - std::log(a_) : -log_gamma(a_)) -
                      units_.log_scale()) {}

 private:
  void log_density_batch(const Column& points, Index n, double* out) const override {
    if (centre_) {
      std::fill_n(out, n, log_constant_);
      centre_->add_log_factor(a_, points, n, out);
      return;
    }
    HWY_DYNAMIC_DISPATCH(gamma_log_density)(units_, points, n, a_, log_constant_, out);
  }

  void standard_slope(const Column& points, Index n, double* out) const override {
    Batch z;
    units_.measure(points, n, z);
    HWY_DYNAMIC_DISPATCH(gamma_slope)(n, a_, z, out);
    if (centre_) {
      Batch u;
      centre_->deviation(points, n, z, u);
      HWY_DYNAMIC_DISPATCH(gamma_central_slope)(n, a_, z, u, out);
    }
    if (stretch_ == 2) {
      std::transform(out, out + n, out, [](double slope) { return slope / 2; });
    }
  }

  void draw_batch(RandomStream& stream, Index n, Column& out) const override {
    // In place, which keeps the batch in the first-level cache.
    draw_standard_gamma(a_, stream, n, out.offset, out.log_offset);
    units_.place(n, out.offset, out.log_offset, out);
  }

  [[nodiscard]] double log_tail_probability(const Point& point, Tail tail) const override {
    const StandardPoint at = units_.measure(point);
    if (std::signbit(at.z)) {
      return tail == Tail::lower ? -infinity : 0;
    }
    const double u = centre_ ? centre_->deviation(point, at.z) : 1;
    const double shortfall = std::abs(u) < 0.5 ? -a_ * u : a_ - at.z;
    const LogTails tails = incomplete_gamma(a_, {at.z, at.log_z, shortfall});
    return tail == Tail::lower ? tails.lower : tails.upper;
  }

  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const override {
    const GammaArgument at = inverse_incomplete_gamma(a_, probability, tail == Tail::upper);
    const double u = -at.shortfall / a_;
    return centre_ && std::abs(u) < 0.5 ? centre_->place(u) : units_.place({at.z, at.log_z});
  }

  [[nodiscard]] std::optional<TailExpansion> expansion_at_end(Tail end) const override {
    return gamma_expansion(gamma_parameters(*this), end);
  }

  [[nodiscard]] Moments standard_moments() const override {
    return {a_ * stretch_, a_ * stretch_ * stretch_, 2 / std::sqrt(a_), 6 / a_};
  }

  [[nodiscard]] double standard_entropy() const override {
    return standard_gamma_entropy(a_) + (stretch_ == 2 ? log_two : 0);
  }

  double a_;
  /// The gamma distribution's scale over the family's.
  double stretch_;
  /// Maps x to the gamma variable of scale 1.
  LocScale units_;
  /// Measures from the mean, for a shape so large that z would lose digits.
  std::unique_ptr<const PreciseCentre> centre_;
  double log_constant_;
};

}  // namespace

GammaParameters gamma_parameters(const Model& model) {
  const double scale = model.argument(-1).number();
  const double shape = model.is_of(exponential_family()) ? 1 : model.argument(0).number();
  if (model.is_of(chi_square_family())) {
    return {std::max(shape / 2, std::numeric_limits<double>::denorm_min()), 2 * scale};
  }
  return {shape, scale};
}

TailExpansion gamma_expansion(GammaParameters gamma, Tail end) {
  const Wide shape = gamma.shape;
  if (end == Tail::lower) {
    return edge_expansion(shape);
  }
  const TailTerm fall{.coefficient = -1.0L / gamma.scale, .power = 1};
  return shape == 1 ? TailExpansion{fall} : TailExpansion{fall, power_law(shape - 1)};
}

TailExpansion edge_expansion(Wide a) {
  return a == 1 ? TailExpansion{} : TailExpansion{power_law(1), power_law(-a)};
}

// a + log Γ(a) + (1 - a) ψ(a), with the terms that grow with a cancelled by hand.
double standard_gamma_entropy(double a) {
  return 0.5 * std::log(a) + log_sqrt_two_pi + stirling_error(a) +
         (a - 1) / a * scaled_digamma_gap(a);
}

const Family& gamma_family() {
  static const Family family = loc_scale_family<Gamma>({"gamma"}, "a");
  return family;
}

const Family& chi_square_family() {
  static const Family family = loc_scale_family<ChiSquare>({"chi_square", "chi2"}, "df");
  return family;
}

}  // namespace detail::inline families

Gamma::Gamma(double a, double loc, double scale)
    : Handle(std::make_shared<const detail::GammaModel>(detail::gamma_family(), a, loc, scale)) {}

ChiSquare::ChiSquare(double df, double loc, double scale)
    : Handle(std::make_shared<const detail::GammaModel>(detail::chi_square_family(), df, loc,
                                                        scale)) {}

}  // namespace relent
#endif
