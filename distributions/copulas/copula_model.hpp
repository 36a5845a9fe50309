#pragma once

#include <algorithm>
#include <cmath>
#include <string>

#include "distributions/copulas/ranks.hpp"
#include "distributions/model/family.hpp"
#include "math/constants.hpp"
#include "relent/copula.hpp"

namespace relent::detail::inline copulas {

/// How a spec names a kind of copula, and where a fit looks for its theta.
struct CopulaKind {
  static constexpr double search_to = 25;

  /// Only the name and the parameters.
  Family family{};
  Copula (*make)(double theta) = nullptr;
  /// A fit searches over x. A change of 1 in it is a large change in the dependence.
  double (*theta_at)(double x) = nullptr;
  double search_from = 0;
  /// Whether the start of the search is the end of theta's range, and so may be the answer.
  bool may_end_at_start = false;
};

const CopulaKind& clayton_kind();
const CopulaKind& frank_kind();
const CopulaKind& gumbel_kind();

/// Each method takes at most `batch_size` points.
class CopulaModel {
 public:
  virtual ~CopulaModel() = default;

  [[nodiscard]] const CopulaKind& kind() const { return *kind_; }
  [[nodiscard]] double theta() const { return theta_; }
  [[nodiscard]] std::string spec() const { return format_spec(kind_->family, {theta_}); }

  /// May be NaN on the border of the square.
  virtual void log_density(Index n, const Ranks& u, const Ranks& v, double* out) const = 0;
  virtual void cdf(Index n, const Ranks& u, const Ranks& v, double* out) const = 0;
  /// The v with P(V <= v | U = u) = w. All three are strictly between 0 and 1.
  virtual void conditional_quantile(Index n, const double* u, const double* w, double* v) const = 0;
  [[nodiscard]] virtual double entropy() const = 0;

 protected:
  CopulaModel(const CopulaKind& kind, double theta) : kind_(&kind), theta_(theta) {}

  /// Kept from 0, where products with it would underflow, by too little to change a result.
  [[nodiscard]] double kernel_theta() const {
    return std::copysign(std::max(std::abs(theta_), 1e-40), theta_);
  }

 private:
  const CopulaKind* kind_;
  double theta_;
};

}  // namespace relent::detail::inline copulas
