#include "divergences/formulas/kl.hpp"

#include <algorithm>
#include <utility>

#include "divergences/supports.hpp"

namespace relent {
namespace detail {
namespace {

class KlIntegrand final : public Integrand {
 public:
  explicit KlIntegrand(Source first) : first_(first) {}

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

  [[nodiscard]] std::optional<double> closed_form(const Pair& pair) const override {
    return pair[first_].kl_to(pair[opposite(first_)]);
  }

  [[nodiscard]] std::optional<Warning> why_infinite(const Pair& pair) const override {
    return mass_outside(pair, first_);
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

}  // namespace detail

Divergence Divergence::kl() { return detail::kl_named("kl", std::nullopt, detail::Source::p); }

}  // namespace relent
