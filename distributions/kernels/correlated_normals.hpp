#pragma once

#include <vector>

#include "distributions/kernels/covariance.hpp"
#include "distributions/model/loc_scale.hpp"
#include "relent/random.hpp"

namespace relent::detail::inline kernels {

/// Draws and densities of a multivariate normal, across the points of a batch.
///
/// Each coordinate is standardised by its mean and its standard deviation given the earlier ones.
/// In those units a point is U z, for independent standard normals z and a unit lower triangular U.
class CorrelatedNormals {
 public:
  CorrelatedNormals(const std::vector<double>& mean, const Covariance& covariance);

  /// Writes each draw's log density to `logs` too, unless that is null.
  void draw(RandomStream& stream, Points& out, double* logs = nullptr) const;
  /// Turns independent standard normals into draws of this distribution, in place.
  void correlate(Points& points) const;
  void log_density(const Points& points, double* out) const;
  [[nodiscard]] double peak_log_density() const { return peak_log_density_; }
  /// A coordinate's mean, and its standard deviation given the earlier coordinates.
  [[nodiscard]] const LocScale& frame(Index coordinate) const { return loc_scales_[coordinate]; }

  /// The number of rows of the Cholesky factor that one pass over the points applies.
  static constexpr Index panel_rows = 4;

 private:
  /// Writes correlated draws to `out`. `fill(first, count, stride, z)` must put independent
  /// standard normals in z, a row for each of `count` coordinates from `first` on.
  template <class Fill>
  void from_normals(const Fill& fill, Points& out) const;

  std::vector<LocScale> loc_scales_;  ///< Each coordinate's mean and conditional deviation.
  /// The strict lower triangle of the Cholesky factor with rows scaled to a unit diagonal, in
  /// blocks of `panel_rows` rows, each by columns up to the diagonal. Empty if it is all zero.
  std::vector<double> panels_;
  double peak_log_density_ = 0;
};

}  // namespace relent::detail::inline kernels
