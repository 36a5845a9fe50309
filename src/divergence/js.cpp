// The generalized Jensen-Shannon divergence.
#include <cmath>
#include <memory>

#include "core/checks.hpp"
#include "divergence/kl.hpp"

#include <hwy/foreach_target.h>

#include "math/elementary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline divergence {

// other * log(source / m), where m = own * source + other * (the other side).
void js_sampled(Index n, const double* log_ratio, double own, double other, double* out) {
  const auto over_source = [=](V r, Out mixture)
                               HWY_ATTR { mixture = mul_add(exp(-r), other, own); };
  transform(n, over_source, log_ratio, into(out));
  const auto usual = [=](V mixture, Out result) HWY_ATTR {
    result = -other * log_of_normal(mixture);
    return unless_positive_normal(mixture);
  };
  if (try_transform(n, usual, out, into(out))) {
    return;
  }
  const auto far = [=](V r, Out result) HWY_ATTR {
    const V small = exp(-hn::Abs(r));
    const V mixture = select(r < 0, mul_add(small, own, other), mul_add(small, other, own));
    result = -other * (log(mixture) - select(r < 0, r, 0));
  };
  transform(n, far, log_ratio, into(out));
}

// Each side s adds its weight times s log(s/m) - s + m, which is s (u - log(1 + u)) for u = m/s
// - 1.
void js_pointwise(Index n, const double* log_ratio, const double* log_mass, double alpha,
                  double* out) {
  const auto kernel = [=](V r, V log_size, Out result) HWY_ATTR {
    const V own = select(r < 0, 1 - alpha, alpha);
    const V other = select(r < 0, alpha, 1 - alpha);
    const V d = hn::Min(hn::Abs(r), splat(700));
    const V lesser = exp(-d);
    const V gap = -expm1(-d);
    const V u = -other * gap;
    V of_larger = -log1pmx(u);
    if (any(u < -0.75)) {
      of_larger = select(u < -0.75, u - log(mul_add(other, lesser, own)), of_larger);
    }
    const V of_lesser = -lesser * log1pmx(own * gap / lesser);
    result = exp(log_size) * mul_add(other, of_larger, own * of_lesser);
  };
  transform(n, kernel, log_ratio, log_mass, into(out));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline divergence
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent {
namespace detail::inline divergence {
namespace {

HWY_EXPORT(js_sampled);
HWY_EXPORT(js_pointwise);

class JsIntegrand final : public Integrand {
 public:
  explicit JsIntegrand(double alpha) : alpha_(alpha) {}

  ScaledValues pointwise(Index n, const double* log_ratio, const double* log_mass,
                         double* out) const override {
    HWY_DYNAMIC_DISPATCH(js_pointwise)(n, log_ratio, log_mass, alpha_, out);
    return {out};
  }

  ScaledValues sampled(Source source, Index n, double* log_ratio, double* room) const override {
    HWY_DYNAMIC_DISPATCH(js_sampled)(n, log_ratio, share(source), share(opposite(source)), room);
    return {room};
  }

 private:
  [[nodiscard]] double share(Source source) const {
    return source == Source::p ? alpha_ : 1 - alpha_;
  }

  double alpha_;
};

class Js final : public Formula {
 public:
  explicit Js(double alpha)
      : Formula("js", alpha, {std::make_shared<const JsIntegrand>(alpha)}),
        largest_(-(1 - alpha) * std::log(alpha) - alpha * std::log1p(-alpha)) {}

  [[nodiscard]] Interval range() const override { return {0, largest_}; }

 private:
  double largest_;  ///< The value for a pair with no common support.
};

}  // namespace
}  // namespace detail::inline divergence

Divergence Divergence::js(double alpha) {
  using namespace detail;
  require_probability("js", "alpha", alpha);
  if (alpha == 0 || alpha == 1) {
    return kl_named("js", alpha, alpha == 0 ? Source::p : Source::q);
  }
  return Divergence(std::make_shared<const Js>(alpha));
}

}  // namespace relent
#endif
