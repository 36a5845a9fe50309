#pragma once

#include <vector>

#include "divergence/formula.hpp"

namespace relent::detail::inline proposal {

/// The mass that one side of a multivariate pair has where a coordinate leaves the other side's
/// support. The marginals give it exactly, however rare it is.
class OutsideMass {
 public:
  OutsideMass(const Pair& pair, Source source);

  /// The mean of `count` under the source. It is the outside mass itself, unless several
  /// coordinates can leave at once.
  [[nodiscard]] double mean_count() const { return mean_count_; }
  /// An upper bound on how far `mean_count` exceeds the outside mass.
  [[nodiscard]] double overcount() const { return overcount_; }
  /// Writes how many coordinates of each point are outside.
  void count(const Points& points, double* out) const;

 private:
  /// An open interval of a coordinate in which only the source has mass.
  struct Gap {
    Index coordinate = 0;
    Interval interval;
  };

  std::vector<Gap> gaps_;
  double mean_count_ = 0;
  double overcount_ = 0;
};

/// The mass in the thin slices between nearly equal edges of the two sides' components, weighted by
/// the log ratio in and beside them. Points that miss those slices are off by about this much.
double mass_between_near_edges(const Pair& pair);

}  // namespace relent::detail::inline proposal
