#include "divergence/kl.hpp"

#include "distributions/closed_forms/closed_forms.hpp"

#include <utility>

#include <hwy/foreach_target.h>

#include "math/elementary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline divergence {
namespace {

bool are_all(Index n, const double* x, double value) {
  const auto mark_others = [=](V total, V v) HWY_ATTR { return select(equal(v, value), total, 1); };
  return accumulate(n, mark_others, x) == 0;
}

}  // namespace

// p log(p/q) - p + q. With d = |r| and x = e^-d - 1 + d, it is p x where p is the larger, and
// q (d (1 - e^-d) - x) where q is.
void kl_pointwise(Index n, const double* log_ratio, const double* log_mass, double sign,
                  double* out) {
  const auto over_larger = [=](V ratio, Out result) HWY_ATTR {
    const V r = sign * ratio;
    // Past this e^-d is nothing beside 1.
    const V d = hn::Min(hn::Abs(r), splat(50));
    const elementary::Reduced parts = elementary::reduce(-d);
    const V power = elementary::power_of_two(parts.biased);
    const V x = mul_add(power, parts.curve, mul_add(power, parts.r, power - 1) + hn::Abs(r));
    const V lesser = mul_add(power, parts.r + parts.curve, power);
    result = select(r < 0, select(d < 1, d * (d - x) - x, 1 - lesser * (1 + d)), x);
  };
  // Ordered points of a discrete or a flat pair often have one ratio throughout a batch.
  if (n > lanes && log_ratio[0] == log_ratio[n - 1] && are_all(n, log_ratio, log_ratio[0])) {
    transform(lanes, over_larger, log_ratio, into(out));
    const auto fill = [share = out[0]](Out result) HWY_ATTR { result = splat(share); };
    transform(n, fill, into(out));
  } else {
    transform(n, over_larger, log_ratio, into(out));
  }
  const auto weigh = [](V share, V log_size, Out result) HWY_ATTR {
    const V mass = exp(log_size);
    result = select(equal(mass, 0), 0, mass * share);
  };
  transform(n, weigh, out, log_mass, into(out));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline divergence
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent {
namespace detail::inline divergence {
namespace {

HWY_EXPORT(kl_pointwise);

class KlIntegrand final : public Integrand {
 public:
  explicit KlIntegrand(Source first) : first_(first) {}

  ScaledValues pointwise(Index n, const double* log_ratio, const double* log_mass,
                         double* out) const override {
    HWY_DYNAMIC_DISPATCH(kl_pointwise)(n, log_ratio, log_mass, first_ == Source::p ? 1 : -1, out);
    return {out};
  }

  [[nodiscard]] Growth growth(Source larger) const override { return {.linear = larger == first_}; }

  [[nodiscard]] bool draws_from(Source source) const override { return source == first_; }

  ScaledValues sampled(Source /*source*/, Index /*n*/, double* log_ratio,
                       double* /*room*/) const override {
    return {log_ratio};
  }

 private:
  Source first_;
};

class Kl final : public Formula {
 public:
  Kl(std::string name, std::optional<double> alpha, Source first)
      : Formula(std::move(name), alpha, {kl_integrand(first)}), first_(first) {}

  [[nodiscard]] std::optional<double> cross_term() const override { return 0; }
  [[nodiscard]] std::optional<Source> kl_source() const override { return first_; }

  [[nodiscard]] std::optional<double> closed_form(const Pair& pair) const override {
    return closed_form_kl(pair[first_], pair[opposite(first_)]);
  }

 private:
  Source first_;
};

}  // namespace

std::shared_ptr<const Integrand> kl_integrand(Source first) {
  return std::make_shared<const KlIntegrand>(first);
}

Divergence kl_named(std::string name, std::optional<double> alpha, Source first) {
  return Divergence(std::make_shared<const Kl>(std::move(name), alpha, first));
}

}  // namespace detail::inline divergence

Divergence Divergence::kl() { return detail::kl_named("kl", std::nullopt, detail::Source::p); }

}  // namespace relent
#endif
