// The Laplace distribution:
//   f(z) = e^-|z| / 2.
// Draws are by inversion, and the cdf and the quantile are within 2 ulps of their values at the
// rounded z.
#include "distributions/families/prelude.hpp"
#include "distributions/model/symmetric.hpp"

#include <hwy/foreach_target.h>

#include "math/elementary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline families {

void laplace_from_uniform(Index n, double* numbers) {
  const auto kernel = [](V u, Out z) HWY_ATTR {
    const V centred = u - 0.5;
    z = hn::CopySign(log_of_normal(mul_add(hn::Abs(centred), -2, 1)), centred);
  };
  transform(n, kernel, numbers, into(numbers));
}

void laplace_log_density(Index n, UnscaledPoints points, double peak, double* out) {
  const auto kernel = [=](V x, Out result) HWY_ATTR {
    result = peak - hn::Abs((x - points.origin) * points.inverse_scale);
  };
  transform(n, kernel, points.x, into(out));
}

void laplace_slope(Index n, const double* standard, double* out) {
  const auto kernel = [](V z, Out slope)
                          HWY_ATTR { slope = select(z > 0, -1, select(z < 0, 1, 0)); };
  transform(n, kernel, standard, into(out));
}

void laplace_cdf(Index n, const double* standard, double* out) {
  const auto kernel = [](V z, Out cdf) HWY_ATTR {
    const V tail = 0.5 * exp(-hn::Abs(z));
    cdf = select(z > 0, 1 - tail, tail);
  };
  transform(n, kernel, standard, into(out));
}

void laplace_quantile(Index n, const double* probabilities, double* out) {
  const auto kernel = [](V p, Out z)
                          HWY_ATTR { z = hn::CopySign(log(2 * hn::Min(p, 1 - p)), p - 0.5); };
  transform(n, kernel, probabilities, into(out));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline families
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent {
namespace detail::inline families {
namespace {

HWY_EXPORT(laplace_from_uniform);
HWY_EXPORT(laplace_log_density);
HWY_EXPORT(laplace_slope);
HWY_EXPORT(laplace_cdf);
HWY_EXPORT(laplace_quantile);

class LaplaceModel final : public SymmetricFamily {
 public:
  LaplaceModel(double loc, double scale) : SymmetricFamily(laplace_family(), {loc, scale}) {}

 private:
  void log_density_batch(const Column& points, Index n, double* out) const override {
    const double peak = -log_two - log_scale();
    HWY_DYNAMIC_DISPATCH(laplace_log_density)
    (n, loc_scale().defer_measure(points, n, out), peak, out);
  }

  void standard_slope(const Column& points, Index n, double* out) const override {
    loc_scale().measure(points, n, out);
    HWY_DYNAMIC_DISPATCH(laplace_slope)(n, out, out);
  }

  [[nodiscard]] std::vector<double> kinks() const override { return {loc()}; }

  void standard_draws(RandomStream& stream, std::span<double> z) const override {
    stream.uniform(z);
    HWY_DYNAMIC_DISPATCH(laplace_from_uniform)(std::ssize(z), z.data());
  }

  void standard_cdf(Index n, const double* z, double* out) const override {
    HWY_DYNAMIC_DISPATCH(laplace_cdf)(n, z, out);
  }

  void standard_quantile(Index n, const double* probabilities, double* z) const override {
    HWY_DYNAMIC_DISPATCH(laplace_quantile)(n, probabilities, z);
  }

  [[nodiscard]] std::optional<TailExpansion> expansion_at_end(Tail /*end*/) const override {
    return TailExpansion{{.coefficient = -1.0L / scale(), .power = 1}};
  }

  [[nodiscard]] Moments standard_moments() const override { return {0, 2, 0, 3}; }
  [[nodiscard]] double standard_entropy() const override { return 1 + log_two; }
};

}  // namespace

const Family& laplace_family() {
  static const Family family = loc_scale_family<Laplace>({"laplace"});
  return family;
}

}  // namespace detail::inline families

Laplace::Laplace(double loc, double scale)
    : Handle(std::make_shared<const detail::LaplaceModel>(loc, scale)) {}

}  // namespace relent
#endif
