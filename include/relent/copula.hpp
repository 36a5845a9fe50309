#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "relent/parameters.hpp"
#include "relent/random.hpp"
#include "relent/types.hpp"

namespace relent {

namespace detail {
inline namespace copulas {
class CopulaModel;
}  // namespace copulas
}  // namespace detail

/// The dependence between two coordinates: a distribution on the unit square whose marginals are
/// uniform. It holds a copula of any kind by value.
class Copula {
 public:
  /// `n` points of the unit square, one after another, each of two numbers.
  [[nodiscard]] std::vector<double> rvs(Index n, std::uint64_t seed = fresh_seed()) const;

  /// Each takes points laid out as `rvs` returns them, and gives a value per point.
  [[nodiscard]] std::vector<double> cdf(Values points) const;
  [[nodiscard]] std::vector<double> pdf(Values points) const;
  [[nodiscard]] std::vector<double> log_pdf(Values points) const;

  [[nodiscard]] Parameters get_parameters() const;
  /// A copy with the named parameters changed: `Frank(2).with_parameters({{"theta", 3}})`.
  [[nodiscard]] Copula with_parameters(const Parameters& changes) const;
  /// The copula of this kind of greatest likelihood, for points strictly inside the unit square.
  /// Throws, with the reason, if there is none.
  [[nodiscard]] Copula fit(Values points) const;

  /// The text that the copula prints as, such as "clayton(theta=2)".
  [[nodiscard]] std::string spec() const;

  // The rest is for the library and is not part of the interface.
  explicit Copula(std::shared_ptr<const detail::CopulaModel> model) : model_(std::move(model)) {}
  [[nodiscard]] const detail::CopulaModel& detail_model() const { return *model_; }

 private:
  std::shared_ptr<const detail::CopulaModel> model_;
};

/// C(u, v) = max(u^-theta + v^-theta - 1, 0)^(-1/theta), for theta above -1 other than 0. A
/// negative theta leaves no mass near the origin.
class Clayton final : public Copula {
 public:
  explicit Clayton(double theta);
};

/// C(u, v) = -log(1 + (e^(-theta u) - 1) (e^(-theta v) - 1) / (e^-theta - 1)) / theta, for any
/// theta other than 0.
class Frank final : public Copula {
 public:
  explicit Frank(double theta);
};

/// C(u, v) = exp(-((-log u)^theta + (-log v)^theta)^(1/theta)), for theta of at least 1.
class Gumbel final : public Copula {
 public:
  explicit Gumbel(double theta);
};

}  // namespace relent
