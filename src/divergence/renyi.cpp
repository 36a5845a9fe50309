// Renyi's divergence, and the two that are the affinity less 1 at a fixed alpha.
#include <cmath>
#include <memory>
#include <utility>

#include "core/checks.hpp"
#include "distributions/closed_forms/closed_forms.hpp"
#include "divergence/affinity.hpp"
#include "divergence/kl.hpp"
#include "math/constants.hpp"

namespace relent {
namespace detail::inline divergence {
namespace {

class Renyi final : public Formula {
 public:
  explicit Renyi(double alpha)
      : Formula("renyi", alpha, {excess_integrand(alpha), affinity_integrand(alpha)}) {}

  [[nodiscard]] ValueAndGradient value_of(std::span<const Scaled> integrals) const override {
    ValueAndGradient combined = combine_log_affinity(integrals[0], integrals[1]);
    combined.value = from_log_affinity(combined.value);
    for (Scaled& slope : combined.gradient) {
      slope.value /= *alpha() - 1;
    }
    return combined;
  }

  [[nodiscard]] std::optional<double> closed_form(const Pair& pair) const override {
    const std::optional<double> log_affinity = closed_form_log_affinity(pair.p, pair.q, *alpha());
    return log_affinity ? std::optional(from_log_affinity(*log_affinity)) : std::nullopt;
  }

  [[nodiscard]] std::optional<double> cross_term() const override { return 0; }

  [[nodiscard]] std::optional<double> affinity_order() const override { return alpha(); }
  [[nodiscard]] bool needs_overlap() const override { return true; }

 private:
  // Adding 0 turns -0 into 0.
  [[nodiscard]] double from_log_affinity(double value) const {
    return value / (*alpha() - 1) + 0.0;
  }
};

class PowerDivergence final : public Formula {
 public:
  PowerDivergence(std::string name, double exponent)
      : Formula(std::move(name), std::nullopt, {excess_integrand(exponent)}), exponent_(exponent) {}

  [[nodiscard]] ValueAndGradient value_of(std::span<const Scaled> integrals) const override {
    return {sign() * integrals[0].plain() + 0.0, {{{sign()}}}};
  }

  [[nodiscard]] std::optional<double> closed_form(const Pair& pair) const override {
    const std::optional<double> log_affinity = closed_form_log_affinity(pair.p, pair.q, exponent_);
    return log_affinity ? std::optional(std::abs(std::expm1(*log_affinity))) : std::nullopt;
  }

  [[nodiscard]] std::optional<double> cross_term() const override { return sign(); }
  [[nodiscard]] Interval range() const override { return {0, exponent_ < 1 ? 1 : infinity}; }

 private:
  [[nodiscard]] double sign() const { return exponent_ < 1 ? -1 : 1; }

  double exponent_;
};

}  // namespace
}  // namespace detail::inline divergence

Divergence Divergence::renyi(double alpha) {
  using namespace detail;
  require_positive("renyi", "alpha", alpha);
  return alpha == 1 ? kl_named("renyi", alpha, Source::p)
                    : Divergence(std::make_shared<const Renyi>(alpha));
}

Divergence Divergence::hellinger2() {
  return Divergence(std::make_shared<const detail::PowerDivergence>("hellinger2", 0.5));
}

Divergence Divergence::chi2() {
  return Divergence(std::make_shared<const detail::PowerDivergence>("chi2", 2));
}

}  // namespace relent
