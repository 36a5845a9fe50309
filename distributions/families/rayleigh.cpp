// The Rayleigh distribution:
//   f(z) = z exp(-z^2 / 2) for z >= 0.
// Here z^2 / 2 is exponential. Draws are by inversion.
#include "distributions/families/powered_gamma.hpp"
#include "distributions/families/prelude.hpp"

#include <hwy/foreach_target.h>

#include "math/elementary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline families {

void rayleigh_from_uniform(Index n, double* numbers) {
  const auto kernel = [](V u, Out z) HWY_ATTR { z = hn::Sqrt(-2 * log_of_normal(u)); };
  transform(n, kernel, numbers, into(numbers));
}

void rayleigh_cdf(Index n, const double* standard, double* out) {
  const auto kernel = [](V z, Out cdf)
                          HWY_ATTR { cdf = select(z > 0, hn::Abs(expm1(-0.5 * z * z)), 0); };
  transform(n, kernel, standard, into(out));
}

void rayleigh_quantile(Index n, const double* probabilities, double* out) {
  const auto kernel = [](V p, Out z) HWY_ATTR { z = hn::Sqrt(2 * hn::Abs(log1p(-p))); };
  transform(n, kernel, probabilities, into(out));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline families
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent {
namespace detail::inline families {
namespace {

HWY_EXPORT(rayleigh_from_uniform);
HWY_EXPORT(rayleigh_cdf);
HWY_EXPORT(rayleigh_quantile);

class RayleighModel final : public PoweredGammaFamily {
 public:
  RayleighModel(double loc, double scale)
      : PoweredGammaFamily(rayleigh_family(), loc, scale, 1, Power::square) {}

 private:
  void draw_batch(RandomStream& stream, Index n, Column& out) const override {
    Batch z;
    stream.uniform(z.first(n));
    HWY_DYNAMIC_DISPATCH(rayleigh_from_uniform)(n, z);
    loc_scale().place_from_edge(n, z, out);
  }

  bool cumulative(const Points& points, std::span<double> out) const override {
    loc_scale().measure(points.detail_columns()[0], points.size(), out.data());
    HWY_DYNAMIC_DISPATCH(rayleigh_cdf)(points.size(), out.data(), out.data());
    return true;
  }

  bool quantile(std::span<const double> probabilities, Points& out) const override {
    Batch z;
    HWY_DYNAMIC_DISPATCH(rayleigh_quantile)(out.size(), probabilities.data(), z);
    loc_scale().place_from_edge(out.size(), z, out.detail_columns()[0]);
    return true;
  }

  [[nodiscard]] Moments standard_moments() const override {
    const double variance = 2 - pi / 2;
    const double mean = std::sqrt(pi / 2);
    return {mean, variance, mean * (pi - 3) / std::pow(variance, 1.5),
            (pi * (6 - 1.5 * pi) - 4) / (variance * variance)};
  }
};

}  // namespace

const Family& rayleigh_family() {
  static const Family family = loc_scale_family<Rayleigh>({"rayleigh"});
  return family;
}

}  // namespace detail::inline families

Rayleigh::Rayleigh(double loc, double scale)
    : Handle(std::make_shared<const detail::RayleighModel>(loc, scale)) {}

}  // namespace relent
#endif
