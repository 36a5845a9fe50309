#pragma once

#include <optional>
#include <vector>

#include "distributions/kernels/precise_centre.hpp"
#include "relent/random.hpp"

namespace relent::detail::inline kernels {

/// Draws and densities of a Dirichlet distribution, across the points of a batch.
class DirichletKernels {
 public:
  /// `alpha` holds the concentration parameters, which are positive and have a finite sum.
  explicit DirichletKernels(const std::vector<double>& alpha);

  void draw(RandomStream& stream, Points& out) const;
  /// The shape of a coordinate's gamma variable, a draw being independent gammas over their sum.
  /// Empty if the shape is so large (1e16) that a standard normal replaces the gamma.
  [[nodiscard]] std::optional<double> gamma_shape(Index coordinate) const;
  /// Turns independent variables, as `gamma_shape` describes, into points of the simplex in place.
  void compose(Points& points) const;
  void log_density(const Points& points, double* out) const;
  [[nodiscard]] double total() const { return total_; }  ///< The sum of the alphas.

 private:
  struct Coordinate {
    double alpha = 0;                   ///< The concentration parameter.
    std::optional<PreciseCentre> mean;  ///< alpha / total, if alpha >= `concentrated_shape`.
  };

  [[nodiscard]] bool needs_logs() const;  ///< Whether draws carry logs: an alpha is < 1 or >= 1e16.
  /// Divides gamma draws by their sum. Each is in `x`, its log in `log_offset` if `needs_logs()`.
  void normalise(Points& out) const;
  /// Divides gamma draws by their sum as relative deviations from the means, for an alpha >= 1e16.
  void normalise_about_mean(Points& out) const;

  LocScale edge_{"dirichlet", 0, 1};  ///< Measures a coordinate from its lower bound, 0.
  std::vector<Coordinate> coordinates_;
  double min_alpha_ = 0;
  double max_alpha_ = 0;
  double total_ = 0;  ///< The sum of the alphas.
  /// The rate of the gamma densities whose product is this density, or 0 if every alpha is small.
  double rate_ = 0;
  double log_constant_ = 0;  ///< The term of the log density that does not depend on the point.
};

/// How far from 1 the coordinates of a point on the simplex may sum.
inline constexpr double simplex_tolerance = 1.000001e-6;

}  // namespace relent::detail::inline kernels
