#pragma once

#include <optional>
#include <vector>

#include "estimators/smc/cloud.hpp"
#include "math/linear_algebra/cholesky.hpp"

namespace relent::detail::inline smc {

/// One component of a proposal: a normal distribution that may be bent, with heavy tails.
///
/// A point y is whitened to z. Each z[j] is a quadratic polynomial of those before it, plus noise:
/// a triangular transport map. The vector of noise is standard normal, or for a share of the draws
/// Student's t with 4 degrees of freedom and the scale 1.5.
class CurvedNormal {
 public:
  static constexpr double tail_share = 0.08;
  /// The t's degrees of freedom times its squared scale.
  static constexpr double tail_stretch = 9;

  /// A straight one, from the Cholesky factor of its covariance.
  CurvedNormal(Vector mean, const SquareMatrix& factor);

  /// Fits by weighted least squares, and keeps only the quadratic terms that pay for themselves.
  /// Nothing if the points do not span the space.
  static std::optional<CurvedNormal> fit(const Particles& particles);

  /// A straight copy about another centre, `factor` times as wide.
  [[nodiscard]] CurvedNormal moved(Vector centre, double factor) const;

  [[nodiscard]] const Vector& mean() const { return mean_; }
  /// The number of fitted parameters.
  [[nodiscard]] double parameters() const;
  [[nodiscard]] Cloud whitened(Cloud y) const;
  /// Writes the log density of each point, of which there are at most a batch.
  void log_densities(const Cloud& y, double* out) const;
  /// The points y that have this noise.
  [[nodiscard]] Cloud placed(Cloud noise) const;

 private:
  /// A term `coefficient` z[a] z[b] of a polynomial. An index of -1 stands for the factor 1.
  struct Term {
    Index a = -1;
    Index b = -1;
    double coefficient = 0;
  };
  struct Polynomial {
    std::vector<Term> terms{};
    double noise = 1;  ///< The standard deviation of what the terms leave unexplained.
  };
  class Regression;

  void bend(const Cloud& z, const Vector& weights);
  /// Adds `sign` times the polynomial of coordinate j to `out`.
  void add_polynomial(Index j, const Cloud& clamped, double sign, double* out) const;

  Vector mean_;
  SquareMatrix whitening_;  ///< z = whitening (y - mean)
  SquareMatrix colouring_;  ///< Its inverse.
  double log_volume_ = 0;   ///< log |det colouring|
  /// One for each coordinate, or none if the component is straight.
  std::vector<Polynomial> polynomials_;
};

}  // namespace relent::detail::inline smc
