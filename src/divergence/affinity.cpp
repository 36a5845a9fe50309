#include "divergence/affinity.hpp"

#include <algorithm>
#include <cmath>

#include "math/arrays.hpp"

#include <hwy/foreach_target.h>

#include "math/elementary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline divergence {

// p^a q^(1-a) - a p - (1-a) q is base * (e^(ws) - 1 - w (e^s - 1)), where s is the log of the other
// density over the base and w is the other's exponent. With w at most 1/2, little cancels.
void excess_pointwise(Index n, const double* log_ratio, const double* log_mass, double alpha,
                      double* out) {
  const double sign = alpha <= 0.5 ? 1 : -1;
  const double w = alpha <= 0.5 ? alpha : 1 - alpha;
  const auto kernel = [=](V r, V log_size, Out result) HWY_ATTR {
    const V s = hn::Min(sign * r, splat(700));
    const V mass = exp(log_size);
    const V base = exp(-hn::Max(s, splat(0)));
    const Mask near = hn::Abs(s) < 1;
    V value = splat(0);
    if (any(near)) {
      value = expm1mx(w * s) - w * expm1mx(s);
    }
    if (!all(near)) {
      value = select(near, value, expm1(w * s) - w * expm1(s));
    }
    value = mass * (base * value);
    // The power alone may overflow where its product with the mass does not.
    const Mask huge = w * s > 600;
    if (HWY_UNLIKELY(any(huge))) {
      value = select(huge, exp(log_size + w * s), value);
    }
    // Where the mass has underflowed, an infinite ratio is an overflow of the lesser log density.
    const Mask is_void = hn::Or(equal(hn::Abs(r), infinity), equal(log_size, -infinity));
    result = select(hn::And(equal(mass, 0), is_void), 0, value);
  };
  transform(n, kernel, log_ratio, log_mass, into(out));
}

void excess_sampled(Index n, const double* log_ratio, double alpha, double* out) {
  transform(
      n, [=](V r, Out result) HWY_ATTR { result = expm1((alpha - 1) * r); }, log_ratio, into(out));
}

void log_affinity_pointwise(Index n, const double* log_ratio, const double* log_mass, double alpha,
                            double* out) {
  const auto kernel = [=](V r, V log_size, Out result) HWY_ATTR {
    const V sum = log_size + r * select(r < 0, alpha, alpha - 1);
    // Where the mass has underflowed, an infinite ratio is an overflow of the lesser log density.
    result = select(hn::And(log_size < -746, hn::Not(sum < infinity)), -infinity, sum);
  };
  transform(n, kernel, log_ratio, log_mass, into(out));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline divergence
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline divergence {
namespace {

HWY_EXPORT(excess_pointwise);
HWY_EXPORT(excess_sampled);
HWY_EXPORT(log_affinity_pointwise);

/// Turns logarithms into values, relative to the largest.
ScaledValues exponentiate(Index n, double* logs) {
  const double largest = *std::max_element(logs, logs + n);
  // The lowest scale leaves a batch of zeros no say in the scale of a sum.
  const double log_scale = largest == infinity ? 0 : std::max(largest, -1e300);
  std::for_each(logs, logs + n, [=](double& x) { x -= log_scale; });
  exp_each(n, logs, logs);
  return {logs, log_scale};
}

/// Above alpha 1 the integrand grows with p/q, and only draws from p have a chance to follow it.
class PowerIntegrand : public Integrand {
 public:
  explicit PowerIntegrand(double alpha) : alpha_(alpha) {}

  [[nodiscard]] Growth growth(Source larger) const final {
    return {.rate = larger == Source::p ? std::max(alpha_ - 1, 0.0) : 0};
  }
  [[nodiscard]] bool draws_from(Source source) const final {
    return source == Source::p || alpha_ < 1;
  }
  ScaledValues sampled(Source source, Index n, double* log_ratio, double* room) const final {
    return alpha_ < 1 ? Integrand::sampled(source, n, log_ratio, room) : over_p(n, log_ratio, room);
  }

 protected:
  [[nodiscard]] double alpha() const { return alpha_; }
  virtual ScaledValues over_p(Index n, const double* log_ratio, double* out) const = 0;

 private:
  double alpha_;
};

class Excess final : public PowerIntegrand {
 public:
  using PowerIntegrand::PowerIntegrand;

  ScaledValues pointwise(Index n, const double* log_ratio, const double* log_mass,
                         double* out) const override {
    HWY_DYNAMIC_DISPATCH(excess_pointwise)(n, log_ratio, log_mass, alpha(), out);
    return {out};
  }

 private:
  ScaledValues over_p(Index n, const double* log_ratio, double* out) const override {
    HWY_DYNAMIC_DISPATCH(excess_sampled)(n, log_ratio, alpha(), out);
    return {out};
  }
};

class Affinity final : public PowerIntegrand {
 public:
  using PowerIntegrand::PowerIntegrand;

  ScaledValues pointwise(Index n, const double* log_ratio, const double* log_mass,
                         double* out) const override {
    HWY_DYNAMIC_DISPATCH(log_affinity_pointwise)(n, log_ratio, log_mass, alpha(), out);
    return exponentiate(n, out);
  }

 private:
  ScaledValues over_p(Index n, const double* log_ratio, double* out) const override {
    std::transform(log_ratio, log_ratio + n, out, [&](double r) { return (alpha() - 1) * r; });
    return exponentiate(n, out);
  }
};

}  // namespace

std::shared_ptr<const Integrand> excess_integrand(double alpha) {
  return std::make_shared<const Excess>(alpha);
}

std::shared_ptr<const Integrand> affinity_integrand(double alpha) {
  return std::make_shared<const Affinity>(alpha);
}

ValueAndGradient combine_log_affinity(const Scaled& excess, const Scaled& affinity) {
  if (const double near = excess.plain(); std::abs(near) < 0.5) {
    return {std::log1p(near), {{{1 / (1 + near)}}}};
  }
  const double far = std::max(affinity.value, 0.0);
  return {std::log(far) + affinity.log_scale, {{{}, {1 / far, -affinity.log_scale}}}};
}

}  // namespace relent::detail::inline divergence
#endif
