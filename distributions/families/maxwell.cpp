// The Maxwell distribution:
//   f(z) = sqrt(2 / π) z^2 exp(-z^2 / 2) for z >= 0.
// Here z^2 / 2 is gamma with shape 3/2, and is drawn as that.
#include "distributions/families/powered_gamma.hpp"
#include "distributions/families/prelude.hpp"
#include "distributions/kernels/gamma_sampler.hpp"

#include <hwy/foreach_target.h>

#include "math/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline families {

void maxwell_from_gamma(Index n, double* numbers) {
  const auto kernel = [](V y, Out z) HWY_ATTR { z = hn::Sqrt(2 * y); };
  transform(n, kernel, numbers, into(numbers));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline families
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent {
namespace detail::inline families {
namespace {

HWY_EXPORT(maxwell_from_gamma);

constexpr double gamma_shape = 1.5;

class MaxwellModel final : public PoweredGammaFamily {
 public:
  MaxwellModel(double loc, double scale)
      : PoweredGammaFamily(maxwell_family(), loc, scale, gamma_shape, Power::square) {}

 private:
  void draw_batch(RandomStream& stream, Index n, Column& out) const override {
    Batch z;
    draw_standard_gamma(gamma_shape, stream, n, z, nullptr);
    HWY_DYNAMIC_DISPATCH(maxwell_from_gamma)(n, z);
    loc_scale().place_from_edge(n, z, out);
  }

  [[nodiscard]] SharedMap cube_map() const override { return spline_quantile_map(*this); }

  [[nodiscard]] Moments standard_moments() const override {
    const double mean = std::sqrt(8 / pi);
    const double variance = 3 - 8 / pi;
    return {mean, variance, mean * (1 - 2 * variance) / std::pow(variance, 1.5),
            (160 / pi - 384 / (pi * pi) - 12) / (variance * variance)};
  }
};

}  // namespace

const Family& maxwell_family() {
  static const Family family = loc_scale_family<Maxwell>({"maxwell"});
  return family;
}

}  // namespace detail::inline families

Maxwell::Maxwell(double loc, double scale)
    : Handle(std::make_shared<const detail::MaxwellModel>(loc, scale)) {}

}  // namespace relent
#endif
