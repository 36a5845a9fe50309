#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "estimators/samples/ball_mass.hpp"
#include "estimators/samples/neighbor_tree.hpp"
#include "estimators/samples/pilots.hpp"

namespace relent::detail::inline samples {

/// Two estimates of a log density, or of a difference of such.
struct Reading {
  double by_neighbors = 0;
  double by_pilot = 0;
};

/// A sample's density, from the ball that reaches a point's kth neighbour.
///
/// The textbook takes the density to be level across the ball, which is the source of its bias.
/// With a pilot it is taken to have the pilot's shape there, as in the "parametric start" of Hjort
/// and Glad (1995). The log then has no bias where the pilot is right, in any dimension.
class SampleDensity {
 public:
  /// The rows are borrowed. A pilot with no folds gives the textbook's density.
  SampleDensity(const Rows& rows, Index neighbors, Pilot pilot);

  [[nodiscard]] bool has_pilot() const { return !pilot_.folds.empty(); }
  /// Moves points to where distances are measured, and returns the log of the Jacobian at each.
  std::vector<double> to_chart(Rows& points) const { return pilot_.chart.apply(points, 1); }
  [[nodiscard]] Index neighbors() const { return neighbors_; }
  [[nodiscard]] bool is_weighted() const { return mean_weight_ != 1; }
  [[nodiscard]] const NeighborTree& tree() const { return *tree_; }
  /// Of the log density about its mean, by the chance spacing of the rows.
  [[nodiscard]] double noise_variance() const;

  /// How many dimensions the rows fill at the scale of their spacing (Levina and Bickel, 2004).
  [[nodiscard]] double intrinsic_dimension() const;

  /// One thread's means to read the density.
  class Reader {
   public:
    explicit Reader(const SampleDensity& density);

    /// The point and the density are in the chart. A row at the point itself is left out. The
    /// mixture is that of `fold`.
    Reading log_density(const double* point, Index fold);
    /// These two are of the last point.
    [[nodiscard]] std::span<const Neighbor> neighbors() const;
    [[nodiscard]] bool met_itself() const { return found_.front().squared_distance == 0; }

   private:
    const SampleDensity& density_;
    std::vector<Neighbor> found_;
    BallMass ball_;
  };

 private:
  [[nodiscard]] double log_relative_weight(std::span<const Neighbor> neighbors) const;

  Pilot pilot_;
  /// Empty without a pilot.
  Rows charted_;
  const Rows& rows_;
  Index neighbors_;
  std::unique_ptr<const NeighborTree> tree_;
  double mean_weight_;
  /// The mean log of the mass in the ball, with all the rows and with one left out.
  std::array<double, 2> log_masses_{};
};

}  // namespace relent::detail::inline samples
