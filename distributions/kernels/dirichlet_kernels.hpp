#pragma once

#include <optional>
#include <vector>

#include "distributions/kernels/precise_centre.hpp"
#include "relent/random.hpp"

namespace relent::detail::inline kernels {

/// Draws and densities of a Dirichlet distribution, across the points of a batch.
class DirichletKernels {
 public:
  /// The alphas are positive, and their sum is finite.
  explicit DirichletKernels(const std::vector<double>& alpha);

  void draw(RandomStream& stream, Points& out) const;
  /// A draw is independent gamma variables over their sum. This is the shape of one coordinate's
  /// variable. It is empty if the shape is so large that a standard normal replaces the gamma.
  [[nodiscard]] std::optional<double> gamma_shape(Index coordinate) const;
  /// Turns values of those independent variables into points of the simplex, in place.
  void compose(Points& points) const;
  void log_density(const Points& points, double* out) const;
  /// The sum of the alphas.
  [[nodiscard]] double total() const { return total_; }

 private:
  struct Coordinate {
    double alpha = 0;
    /// It is set if alpha is at least `concentrated_shape`.
    std::optional<PreciseCentre> mean;
  };

  [[nodiscard]] bool needs_logs() const;
  /// Divides by the sum. Each variable is in `x`, and its log in `log_offset` if `needs_logs()`.
  void normalise(Points& out) const;
  void normalise_about_mean(Points& out) const;

  LocScale edge_{"dirichlet", 0, 1};
  std::vector<Coordinate> coordinates_;
  double min_alpha_ = 0;
  double max_alpha_ = 0;
  double total_ = 0;
  /// The rate of the gamma densities whose product is this density, or 0 if every alpha is small.
  double rate_ = 0;
  double log_constant_ = 0;
};

/// How far from 1 the coordinates of a point on the simplex may sum.
inline constexpr double simplex_tolerance = 1.000001e-6;

}  // namespace relent::detail::inline kernels
