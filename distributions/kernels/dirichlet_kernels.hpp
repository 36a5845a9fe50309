#pragma once

#include <optional>
#include <vector>

#include "distributions/kernels/centre.hpp"
#include "relent/random.hpp"

namespace relent::detail::inline kernels {

/// Draws and densities of a Dirichlet distribution, across the points of a batch.
class DirichletKernels {
 public:
  /// The alphas are positive, and their sum is finite.
  explicit DirichletKernels(const std::vector<double>& alpha);

  void draw(RandomStream& stream, Points& out) const;
  /// Of the standard gamma that a coordinate is made from. Nothing if a standard normal stands in.
  [[nodiscard]] std::optional<double> gamma_shape(Index coordinate) const;
  /// Turns those variables into points.
  void compose(Points& points) const;
  void log_density(const Points& points, double* out) const;
  /// The sum of the alphas.
  [[nodiscard]] double total() const { return total_; }

 private:
  struct Coordinate {
    double alpha = 0;
    /// Present if alpha is concentrated.
    std::optional<Centre> mean;
  };

  [[nodiscard]] bool needs_logs() const;
  /// From each variable in `x`, and each gamma's log in `log_offset` if that is needed.
  void normalise(Points& out) const;
  void normalise_about_mean(Points& out) const;

  LocScale edge_{"dirichlet", 0, 1};
  std::vector<Coordinate> coordinates_;
  double least_ = 0;
  double most_ = 0;
  double total_ = 0;
  /// Of the gammas whose densities multiply to this one. It is 0 where that is not needed.
  double rate_ = 0;
  double log_constant_ = 0;
};

/// How far from 1 the coordinates of a point on the simplex may sum.
inline constexpr double simplex_tolerance = 1.000001e-6;

}  // namespace relent::detail::inline kernels
