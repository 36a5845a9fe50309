#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <string>

#include "distributions/copulas/marginal_tails.hpp"
#include "distributions/model/family.hpp"
#include "math/constants.hpp"
#include "relent/copula.hpp"

namespace relent::detail::inline copulas {

/// A copula's formulas for one instruction set. CopulaModel says what each computes.
struct CopulaKernels {
  void (*log_density)(Index n, double theta, const MarginalTails& u, const MarginalTails& v,
                      double* out);
  void (*cdf)(Index n, double theta, const MarginalTails& u, const MarginalTails& v, double* out);
  void (*conditional_quantile)(Index n, double theta, const double* u, const double* w, double* v);
};

/// A family of copulas. The fields from `kernels` on are for an Archimedean one in two dimensions:
/// its formulas, and how theta is fitted.
struct CopulaKind {
  static constexpr double search_to = 25;  ///< The upper bound of a fit's search variable x.

  Family family{};  ///< The copula's name and parameters for specs; its other fields are unset.
  Copula (*make)(const Arguments&) = nullptr;
  CopulaKernels (*kernels)() = nullptr;  ///< Returns the formulas for this CPU's instruction set.
  double (*entropy)(double theta) = nullptr;
  /// -log of the mass near a point that goes to a corner, to leading order. A coordinate is -log of
  /// its distance from 1, or log of its distance from 0.
  double (*corner_fall)(double theta, double x, double y) = nullptr;
  /// Maps a fit's search variable x to theta. A step of 1 in x changes the dependence greatly.
  double (*theta_at)(double x) = nullptr;
  double search_from = 0;  ///< The lower bound of a fit's search variable x.
  /// Whether `search_from` is the end of theta's range, and so may be a fit's answer.
  bool may_end_at_start = false;
  /// Whether a negative theta leaves a hole in the support: u^-theta + v^-theta < 1.
  bool has_hole_if_negative = false;
};

/// The depth of a point in a support with a hole is (u^-theta + v^-theta - 1) / min(u, v)^-theta.
/// Rounding hides a depth smaller than this, and whether the point is inside at all.
inline constexpr double least_resolved_depth = 1e-11;

const CopulaKind& clayton_kind();
const CopulaKind& frank_kind();
const CopulaKind& gaussian_copula_kind();
const CopulaKind& gumbel_kind();
const CopulaKind& t_copula_kind();
std::array<const CopulaKind*, 5> all_copula_kinds();

/// A copula of one kind with its parameters. The methods that take points are those of an
/// Archimedean one in two dimensions, and take at most `batch_size`.
class CopulaModel {
 public:
  CopulaModel(const CopulaKind& kind, Arguments arguments)
      : kind_(&kind), arguments_(std::move(arguments)) {}

  [[nodiscard]] const CopulaKind& kind() const { return *kind_; }
  [[nodiscard]] const Arguments& arguments() const { return arguments_; }
  /// Whether it is the copula of a normal or a t, whose first parameter is `corr`.
  [[nodiscard]] bool is_elliptical() const { return kind_->kernels == nullptr; }
  [[nodiscard]] double theta() const { return arguments_[0].number(); }
  [[nodiscard]] bool has_hole() const { return kind_->has_hole_if_negative && theta() < 0; }
  [[nodiscard]] std::string spec() const { return format_spec(kind_->family, arguments_); }

  /// The copula of some of the coordinates.
  [[nodiscard]] Copula part(std::span<const Index> coordinates) const;
  /// As CopulaKind::corner_fall, for any kind in two dimensions.
  [[nodiscard]] double corner_fall(double x, double y) const;
  /// The normal or t in `dimension` coordinates, of unit scale, whose copula an elliptical one is.
  [[nodiscard]] AnyDistribution latent(Index dimension) const;

  /// Writes the log copula density log c(u, v), which may be NaN on the unit square's border.
  void log_density(Index n, const MarginalTails& u, const MarginalTails& v, double* out) const {
    kind_->kernels().log_density(n, kernel_theta(), u, v, out);
  }
  void cdf(Index n, const MarginalTails& u, const MarginalTails& v, double* out) const {
    kind_->kernels().cdf(n, kernel_theta(), u, v, out);
  }
  /// Writes the v with P(V <= v | U = u) = w. u, w and v are strictly between 0 and 1.
  void conditional_quantile(Index n, const double* u, const double* w, double* v) const {
    kind_->kernels().conditional_quantile(n, kernel_theta(), u, w, v);
  }
  [[nodiscard]] double entropy() const { return kind_->entropy(theta()); }

 private:
  /// Theta with |theta| raised to 1e-40, so that products do not underflow. No result changes.
  [[nodiscard]] double kernel_theta() const {
    return std::copysign(std::max(std::abs(theta()), 1e-40), theta());
  }

  const CopulaKind* kind_;
  Arguments arguments_;
};

}  // namespace relent::detail::inline copulas
