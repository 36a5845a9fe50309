#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "distributions/model/model.hpp"
#include "math/linear_algebra/cholesky.hpp"

namespace relent::detail::inline qmc {

/// The log densities of two mixtures and of their components, at a batch of points.
struct MixtureLogs {
  std::vector<std::vector<double>> components;
  std::array<std::vector<double>, 2> mixtures;
};

/// Antithetic variates for mixtures of normals, under one normal source.
///
/// The standard normals behind a draw are cut into a few blocks, and each choice of a sign for each
/// block gives another draw. A log density is a sum of terms in at most two blocks, so one pass
/// finds it at all of those reflections.
class Reflections {
 public:
  /// The first `first_count` of the components are the first mixture's. It is empty unless all are
  /// normal, in enough dimensions to gain.
  static std::optional<Reflections> of(const Model& source, std::span<const Component> components,
                                       Index first_count);

  /// The logs less the source's own, averaged over the reflections of each standard normal point.
  [[nodiscard]] MixtureLogs mean_logs(const Points& normals) const;

 private:
  Reflections(Index dimension, Index blocks);

  /// A component's log density less the source's, as a lower triangular form in (1, z).
  struct Form {
    SquareMatrix coefficients;
    double log_weight;
    int side;
  };
  std::vector<Form> forms_;
  /// Where each block of (1, z) starts, and where the last ends. The 1 is a block of its own.
  std::vector<Index> starts_;
  /// A row for each reflection: 1, and then the product of the signs of each pair of blocks.
  std::vector<double> signs_;
  Index count_;  ///< Of reflections.
};

}  // namespace relent::detail::inline qmc
