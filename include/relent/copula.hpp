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

/// The dependence between coordinates: a distribution on the unit cube whose marginals are uniform.
/// It holds a copula of any kind by value.
class Copula {
 public:
  /// The size of its correlation matrix. A copula with none has 2 here, and in a JointCopula as
  /// many as there are marginals.
  [[nodiscard]] Index dimension() const;

  /// `n` points of the unit cube, one after another.
  [[nodiscard]] std::vector<double> rvs(Index n, std::uint64_t seed = fresh_seed()) const;

  /// Each takes points laid out as `rvs` returns them, and gives a value per point.
  [[nodiscard]] std::vector<double> cdf(Values points) const;
  [[nodiscard]] std::vector<double> pdf(Values points) const;
  [[nodiscard]] std::vector<double> log_pdf(Values points) const;

  [[nodiscard]] Parameters get_parameters() const;
  /// A copy with the named parameters changed: `Frank(2).with_parameters({{"theta", 3}})`.
  [[nodiscard]] Copula with_parameters(const Parameters& changes) const;
  /// The copula of this kind of greatest likelihood, for points strictly inside the unit cube.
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

/// The copula of a multivariate normal. `corr` is a correlation Matrix, or one for every pair.
class GaussianCopula final : public Copula {
 public:
  explicit GaussianCopula(const ParameterValue& corr);
};

/// The copula of a multivariate t, whose coordinates tend to be extreme together.
class TCopula final : public Copula {
 public:
  TCopula(const ParameterValue& corr, double df);
};

}  // namespace relent
