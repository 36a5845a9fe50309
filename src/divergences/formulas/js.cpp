// The generalized Jensen-Shannon divergence.
#include <memory>

#include "core/checks.hpp"
#include "divergences/formulas/kl.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "divergences/formulas/js.cpp"
#include <hwy/foreach_target.h>

#include "math/elementary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE {

// other * log(source / m), where m = own * source + other * (the other side).
void js_sampled(Index n, const double* log_ratio, double own, double other, double* out) {
  transform(
      n, [](V r, Out result) HWY_ATTR { result = exp(-hn::Abs(r)); }, log_ratio, into(out));
  const auto kernel = [=](V r, V lesser, Out result) HWY_ATTR {
    const V mixture = select(r < 0, mul_add(lesser, own, other), mul_add(lesser, other, own));
    result = other * (select(r < 0, r, 0) - log(mixture));
  };
  transform(n, kernel, log_ratio, out, into(out));
}

}  // namespace relent::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent {
namespace detail {
namespace {

HWY_EXPORT(js_sampled);

class JsIntegrand final : public Integrand {
 public:
  explicit JsIntegrand(double alpha) : alpha_(alpha) {}

  [[nodiscard]] bool draws_from(Source /*source*/) const override { return true; }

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

}  // namespace
}  // namespace detail

Divergence Divergence::js(double alpha) {
  using namespace detail;
  require_probability("js", "alpha", alpha);
  if (alpha == 0 || alpha == 1) {
    return kl_named("js", alpha, alpha == 0 ? Source::p : Source::q);
  }
  return Divergence(std::make_shared<const Formula>(
      "js", alpha, Integrands{std::make_shared<const JsIntegrand>(alpha)}));
}

}  // namespace relent
#endif
