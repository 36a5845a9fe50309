// The geometric Jensen-Shannon divergence, which for any pair is
// (1-a)^2 KL(p, q) + a^2 KL(q, p) + log of the integral of p^a q^(1-a).
#include <memory>

#include "core/checks.hpp"
#include "distributions/closed_forms/closed_forms.hpp"
#include "divergence/affinity.hpp"
#include "divergence/kl.hpp"
#include "math/constants.hpp"
#include "math/scalar.hpp"

namespace relent {
namespace detail::inline divergence {
namespace {

class GeometricJs final : public Formula {
 public:
  explicit GeometricJs(double alpha)
      : Formula("geometric-js", alpha,
                {excess_integrand(alpha), affinity_integrand(alpha), kl_integrand(Source::p),
                 kl_integrand(Source::q)}) {}

  [[nodiscard]] ValueAndGradient value_of(std::span<const Scaled> integrals) const override {
    ValueAndGradient combined = combine_log_affinity(integrals[0], integrals[1]);
    combined.value = combine(integrals[2].plain(), integrals[3].plain(), combined.value);
    combined.gradient[2] = {square(1 - *alpha())};
    combined.gradient[3] = {square(*alpha())};
    return combined;
  }

  [[nodiscard]] std::optional<double> cross_term() const override { return 0; }
  [[nodiscard]] std::optional<double> affinity_order() const override { return alpha(); }
  [[nodiscard]] bool obeys_data_processing() const override { return false; }

  [[nodiscard]] std::optional<double> closed_form(const Pair& pair) const override {
    const std::optional<double> forward = closed_form_kl(pair.p, pair.q);
    const std::optional<double> reverse = closed_form_kl(pair.q, pair.p);
    const std::optional<double> log_affinity = closed_form_log_affinity(pair.p, pair.q, *alpha());
    if (!forward || !reverse || !log_affinity) {
      return std::nullopt;
    }
    return combine(*forward, *reverse, *log_affinity);
  }

 private:
  [[nodiscard]] double combine(double forward, double reverse, double log_affinity) const {
    if (forward == infinity || reverse == infinity) {
      return infinity;
    }
    return square(1 - *alpha()) * forward + square(*alpha()) * reverse + log_affinity;
  }
};

}  // namespace
}  // namespace detail::inline divergence

Divergence Divergence::geometric_js(double alpha) {
  using namespace detail;
  require_probability("geometric-js", "alpha", alpha);
  if (alpha == 0 || alpha == 1) {
    return kl_named("geometric-js", alpha, alpha == 0 ? Source::p : Source::q);
  }
  return Divergence(std::make_shared<const GeometricJs>(alpha));
}

}  // namespace relent
