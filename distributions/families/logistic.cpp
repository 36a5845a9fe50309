// The logistic distribution:
//   f(z) = e^-z / (1 + e^-z)^2.
// Draws are by inversion, and the cdf and the quantile are within a few ulps of their values at the
// rounded z.
#include "distributions/families/prelude.hpp"
#include "distributions/model/symmetric.hpp"

#include <hwy/foreach_target.h>

#include "math/elementary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline families {

void logistic_from_uniform(Index n, double* numbers) {
  const auto kernel = [](V u, Out z) HWY_ATTR { z = log_of_normal(u / (1 - u)); };
  transform(n, kernel, numbers, into(numbers));
}

void logistic_log_density(Index n, const double* standard, double log_scale, double* out) {
  const auto kernel = [=](V z, Out result) HWY_ATTR {
    const V size = hn::Abs(z);
    // Past 40 the exponential is lost beside 1, and the bound keeps it on its fast path.
    const V sum = 1 + exp(-hn::Min(size, splat(40)));
    result = mul_add(log_of_normal(sum), -2, -log_scale - size);
  };
  transform(n, kernel, standard, into(out));
}

/// -tanh(z / 2)
void logistic_slope(Index n, const double* standard, double* out) {
  const auto kernel = [](V z, Out slope) HWY_ATTR {
    const V fall = expm1(-hn::Abs(z));
    slope = hn::CopySign(fall / (2 + fall), -z);
  };
  transform(n, kernel, standard, into(out));
}

void logistic_cdf(Index n, const double* standard, double* out) {
  const auto kernel = [](V z, Out cdf) HWY_ATTR {
    const V odds = exp(-hn::Abs(z));
    cdf = select(z > 0, 1, odds) / (1 + odds);
  };
  transform(n, kernel, standard, into(out));
}

void logistic_quantile(Index n, const double* probabilities, double* out) {
  const auto kernel = [](V p, Out z) HWY_ATTR {
    const V tail = hn::Min(p, 1 - p);
    // log1p keeps the digits near the median, but its argument overflows for a subnormal tail.
    V size = log1p(mul_add(tail, -2, 1) / tail);
    const Mask far = tail < smallest_normal;
    if (HWY_UNLIKELY(any(far))) {
      size = select(far, -log(tail), size);
    }
    z = hn::CopySign(size, p - 0.5);
  };
  transform(n, kernel, probabilities, into(out));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline families
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent {
namespace detail::inline families {
namespace {

HWY_EXPORT(logistic_from_uniform);
HWY_EXPORT(logistic_log_density);
HWY_EXPORT(logistic_slope);
HWY_EXPORT(logistic_cdf);
HWY_EXPORT(logistic_quantile);

class LogisticModel final : public SymmetricFamily {
 public:
  LogisticModel(double loc, double scale) : SymmetricFamily(logistic_family(), {loc, scale}) {}

 private:
  void log_density_batch(const Column& points, Index n, double* out) const override {
    loc_scale().measure(points, n, out);
    HWY_DYNAMIC_DISPATCH(logistic_log_density)(n, out, log_scale(), out);
  }

  void standard_slope(const Column& points, Index n, double* out) const override {
    loc_scale().measure(points, n, out);
    HWY_DYNAMIC_DISPATCH(logistic_slope)(n, out, out);
  }

  void standard_draws(RandomStream& stream, std::span<double> z) const override {
    stream.uniform(z);
    HWY_DYNAMIC_DISPATCH(logistic_from_uniform)(std::ssize(z), z.data());
  }

  void standard_cdf(Index n, const double* z, double* out) const override {
    HWY_DYNAMIC_DISPATCH(logistic_cdf)(n, z, out);
  }

  void standard_quantile(Index n, const double* probabilities, double* z) const override {
    HWY_DYNAMIC_DISPATCH(logistic_quantile)(n, probabilities, z);
  }

  [[nodiscard]] std::optional<TailExpansion> expansion_at_end(Tail /*end*/) const override {
    return TailExpansion{{.coefficient = -1.0L / scale(), .power = 1}};
  }

  [[nodiscard]] Moments standard_moments() const override { return {0, pi * pi / 3, 0, 1.2}; }
  [[nodiscard]] double standard_entropy() const override { return 2; }
};

}  // namespace

const Family& logistic_family() {
  static const Family family = loc_scale_family<Logistic>({"logistic"});
  return family;
}

}  // namespace detail::inline families

Logistic::Logistic(double loc, double scale)
    : Handle(std::make_shared<const detail::LogisticModel>(loc, scale)) {}

}  // namespace relent
#endif
