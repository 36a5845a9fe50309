// The total variation distance.
#include <memory>

#include "distributions/closed_forms/closed_forms.hpp"
#include "divergence/formula.hpp"

#include <hwy/foreach_target.h>

#include "math/elementary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline divergence {

void tv_pointwise(Index n, const double* log_ratio, const double* log_mass, double* out) {
  const auto kernel = [](V r, V log_size, Out result)
                          HWY_ATTR { result = exp(log_size) * (-0.5 * expm1(-hn::Abs(r))); };
  transform(n, kernel, log_ratio, log_mass, into(out));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline divergence
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent {
namespace detail::inline divergence {
namespace {

HWY_EXPORT(tv_pointwise);

class TvIntegrand final : public Integrand {
 public:
  ScaledValues pointwise(Index n, const double* log_ratio, const double* log_mass,
                         double* out) const override {
    HWY_DYNAMIC_DISPATCH(tv_pointwise)(n, log_ratio, log_mass, out);
    return {out};
  }

  [[nodiscard]] bool is_smooth_at_crossings() const override { return false; }
};

class Tv final : public Formula {
 public:
  Tv() : Formula("tv", std::nullopt, {std::make_shared<const TvIntegrand>()}) {}

  [[nodiscard]] std::optional<double> closed_form(const Pair& pair) const override {
    return closed_form_total_variation(pair.p, pair.q);
  }

  [[nodiscard]] Interval range() const override { return {0, 1}; }
};

}  // namespace
}  // namespace detail::inline divergence

Divergence Divergence::tv() { return Divergence(std::make_shared<const detail::Tv>()); }

}  // namespace relent
#endif
