// The normal distribution. Draws are Box and Muller's, the cdf is within 7 ulps of its value at the
// rounded z, and the quantile is Wichura's.
#include <memory>

#include "distributions/families/families.hpp"
#include "distributions/fit/fit_rules.hpp"
#include "distributions/model/symmetric.hpp"
#include "math/arrays.hpp"
#include "math/convex_gaps.hpp"
#include "math/gaussian.hpp"
#include "math/total_variation.hpp"
#include "relent/continuous.hpp"

#include <hwy/foreach_target.h>

#include "math/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline families {

void normal_log_density(Index n, Unscaled points, double peak, double* out) {
  const auto kernel = [=](V x, Out result) HWY_ATTR {
    const V z = (x - points.origin) * points.inverse_scale;
    result = mul_add(-0.5 * z, z, peak);
  };
  transform(n, kernel, points.x, into(out));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline families
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent {
namespace detail::inline families {
namespace {

HWY_EXPORT(normal_log_density);

FitRules::Found estimate_normal(const FitSample& data, FitValues& values) {
  fill(values.scale, data.deviation_about(fill(values.loc, data.mean())));
  return FitRules::Found::maximum;
}

class NormalModel final : public SymmetricFamily {
 public:
  NormalModel(double loc, double scale) : SymmetricFamily(normal_family(), {loc, scale}) {}

  [[nodiscard]] std::optional<double> kl_to(const Model& q) const override {
    const auto* other = dynamic_cast<const NormalModel*>(&q);
    return other ? std::optional(gaussian_kl(against(*other))) : std::nullopt;
  }

  [[nodiscard]] std::optional<double> log_affinity(const Model& q, double alpha) const override {
    const auto* other = dynamic_cast<const NormalModel*>(&q);
    return other ? std::optional(gaussian_log_affinity(against(*other), alpha)) : std::nullopt;
  }

  [[nodiscard]] std::optional<double> total_variation(const Model& q) const override {
    const auto* other = dynamic_cast<const NormalModel*>(&q);
    if (other == nullptr) {
      return std::nullopt;
    }
    return normal_total_variation(Wide{other->frame().origin()} - frame().origin(),
                                  {frame().scale(), other->frame().scale()});
  }

 private:
  [[nodiscard]] std::optional<Decay> end_decay(Tail end) const override {
    const Wide precision = 1 / (Wide{frame().scale()} * frame().scale());
    const double outward_mean = end == Tail::upper ? frame().origin() : -frame().origin();
    return Decay{{.coefficient = -precision / 2, .power = 2},
                 {.coefficient = outward_mean * precision, .power = 1}};
  }

  [[nodiscard]] GaussianPair<double> against(const NormalModel& q) const {
    return {frame().origin(), frame().scale(), q.frame().origin(), q.frame().scale()};
  }

  void standard_draws(RandomStream& stream, std::span<double> z) const override {
    stream.normal(z);
  }

  void log_density_batch(const Column& points, Index n, double* out) const override {
    const double peak = -log_sqrt_two_pi - frame().log_scale();
    HWY_DYNAMIC_DISPATCH(normal_log_density)(n, frame().defer_measure(points, n, out), peak, out);
  }

  void standard_slope(const Column& points, Index n, double* out) const override {
    frame().measure(points, n, out);
    for (Index i = 0; i < n; ++i) {
      out[i] = -out[i];
    }
  }

  void standard_cdf(Index n, const double* z, double* out) const override {
    normal_cdf_each(n, z, out);
  }

  void standard_quantile(Index n, const double* probabilities, double* z) const override {
    normal_quantile_each(n, probabilities, z);
  }

  [[nodiscard]] Moments standard_moments() const override { return {0, 1, 0, 0}; }
  [[nodiscard]] double standard_entropy() const override { return 0.5 + log_sqrt_two_pi; }

  [[nodiscard]] FitRules fit_rules() const override { return {.estimate = estimate_normal}; }
};

}  // namespace

const Family& normal_family() {
  static const Family family{.name = "normal",
                             .aliases = {"norm", "gaussian"},
                             .parameters = shapes_loc_scale(),
                             .make = make_from_numbers<Normal, 2>};
  return family;
}

}  // namespace detail::inline families

Normal::Normal(double loc, double scale)
    : Handle(std::make_shared<const detail::NormalModel>(loc, scale)) {}

}  // namespace relent
#endif
