// The normal distribution:
//   f(z) = exp(-z^2 / 2) / sqrt(2 π).
// Draws are Box and Muller's, the cdf is within 7 ulps of its value at the rounded z, and the
// quantile is Wichura's.
#include "distributions/families/prelude.hpp"
#include "distributions/model/symmetric.hpp"
#include "math/arrays.hpp"
#include "math/special/convex_gaps.hpp"

#include <hwy/foreach_target.h>

#include "math/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline families {

void normal_log_density(Index n, UnscaledPoints points, double peak, double* out) {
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

class NormalModel final : public SymmetricFamily {
 public:
  NormalModel(double loc, double scale) : SymmetricFamily(normal_family(), {loc, scale}) {}

 private:
  [[nodiscard]] bool is_gaussian() const override { return true; }

  void log_density_batch(const Column& points, Index n, double* out) const override {
    const double peak = -log_sqrt_two_pi - log_scale();
    HWY_DYNAMIC_DISPATCH(normal_log_density)
    (n, loc_scale().defer_measure(points, n, out), peak, out);
  }

  void standard_slope(const Column& points, Index n, double* out) const override {
    loc_scale().measure(points, n, out);
    for (Index i = 0; i < n; ++i) {
      out[i] = -out[i];
    }
  }

  void standard_draws(RandomStream& stream, std::span<double> z) const override {
    stream.normal(z);
  }

  void measure_scores(const Column& points, Index n, double* scores) const override {
    loc_scale().measure(points, n, scores);
  }

  void place_scores(Index n, const double* scores, Column& out) const override {
    loc_scale().place(n, scores, out);
  }

  void standard_cdf(Index n, const double* z, double* out) const override {
    normal_cdf_each(n, z, out);
  }

  void standard_quantile(Index n, const double* probabilities, double* z) const override {
    normal_quantile_each(n, probabilities, z);
  }

  [[nodiscard]] std::optional<TailExpansion> expansion_at_end(Tail end) const override {
    const Wide precision = 1 / (Wide{scale()} * scale());
    const double outward_mean = end == Tail::upper ? loc() : -loc();
    return TailExpansion{{.coefficient = -precision / 2, .power = 2},
                         {.coefficient = outward_mean * precision, .power = 1}};
  }

  [[nodiscard]] Moments standard_moments() const override { return {0, 1, 0, 0}; }
  [[nodiscard]] double standard_entropy() const override { return 0.5 + log_sqrt_two_pi; }
};

}  // namespace

const Family& normal_family() {
  static const Family family = loc_scale_family<Normal>({"normal", "norm", "gaussian"});
  return family;
}

}  // namespace detail::inline families

Normal::Normal(double loc, double scale)
    : Handle(std::make_shared<const detail::NormalModel>(loc, scale)) {}

}  // namespace relent
#endif
