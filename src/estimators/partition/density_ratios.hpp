#pragma once

#include <array>
#include <bitset>
#include <map>

#include "engine/task.hpp"
#include "estimators/partition/overflowed_tail.hpp"
#include "estimators/partition/rounded_edges.hpp"
#include "math/batch.hpp"

namespace relent::detail::inline partition {

/// The arguments of Integrand::pointwise at a batch of nodes. Where log(p/q) is too large for a
/// double they are replaced by others that give the same integrand.
class DensityRatios {
 public:
  /// With `drops_infinite_ratios`, an infinite ratio that nothing explains is taken for an
  /// overflow, and not for a hole in a support, if the mass there is below e^-40.
  DensityRatios(const Task& task, bool drops_infinite_ratios);

  /// Compares p and q. Throws if a log density is NaN, or if a probability mass is infinite.
  void evaluate(const Points& points, const double* log_weight);
  /// Compares two sides or components. Returns false if a log density is NaN or +inf.
  bool compare(const Pair& parts, const Points& points, const double* log_weight);

  [[nodiscard]] const double* log_density(Source side) const {
    return log_densities_[static_cast<int>(side)];
  }
  [[nodiscard]] const double* log_ratio() const { return log_ratio_; }  ///< log(p/q)
  [[nodiscard]] const double* log_mass() const { return log_mass_; }    ///< log(weight * max(p, q))
  /// The nodes that were given no mass because overflow or rounding hides the integrand.
  [[nodiscard]] const std::bitset<batch_size>& dropped() const { return dropped_; }
  /// The nodes whose ratio was too large to be used as it is.
  [[nodiscard]] const std::bitset<batch_size>& rescaled() const { return rescaled_; }

 private:
  void mend_huge_ratio(const Pair& parts, const Points& points, Index i);
  double depth_at(const Model& model, const Point& point);  ///< log(-log density), or inf.

  Pair pair_;
  RoundedEdges edges_;
  std::array<Growth, 2> growths_;
  bool is_known_finite_;
  bool drops_infinite_ratios_;
  std::map<const Model*, std::vector<OverflowedTail>> tails_;
  std::array<Batch, 2> log_densities_;
  Batch log_ratio_;
  Batch log_mass_;
  std::bitset<batch_size> dropped_;
  std::bitset<batch_size> rescaled_;
};

}  // namespace relent::detail::inline partition
