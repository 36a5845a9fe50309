#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "distributions/model/decay.hpp"
#include "distributions/model/point.hpp"
#include "relent/any_distribution.hpp"

namespace relent::detail::inline model {

/// Disjoint intervals in increasing order. On a discrete coordinate, the whole numbers in them.
using SupportSet = std::vector<Interval>;

enum class Tail { lower, upper };

/// A distribution as the library sees it: the public hooks, and finer ones that only built-in
/// families can fill. The defaults make do with the public hooks.
///
/// A model's hooks take at most `batch_size` points, which is all that `Points` ever holds.
class Model : public Distribution {
 public:
  /// A user's own object, and otherwise this.
  [[nodiscard]] virtual const Distribution& as_given() const { return *this; }

  /// The distribution of one coordinate, or null if it is not known. It may borrow from this model.
  [[nodiscard]] virtual SharedModel marginal_of(Index coordinate) const;
  /// Whether the coordinates are known to be independent.
  [[nodiscard]] virtual bool is_product() const;

  /// Where a coordinate has mass, if that is known.
  [[nodiscard]] virtual std::optional<SupportSet> support_set(Index coordinate) const;

  /// For a univariate model, whether the next two work.
  [[nodiscard]] virtual bool has_tail_probability() const;
  [[nodiscard]] virtual bool has_tail_quantile() const;
  /// P(X <= x) or P(X > x), each to its own relative accuracy.
  [[nodiscard]] virtual double tail_probability(const Point& point, Tail tail) const;
  /// The least x with P(X <= x) >= probability, or with P(X > x) <= probability. The probability is
  /// in (0, 1/2].
  [[nodiscard]] virtual Point tail_quantile(double probability, Tail tail) const;

  /// For a univariate model, the log density on the way up (Tail::upper) or down to `at`, through
  /// points of the support. `at` may be infinite. Nothing if it is not known.
  [[nodiscard]] virtual std::optional<Decay> decay(double at, Tail direction) const;
  /// For a univariate model, the points inside its support where the density is not smooth.
  [[nodiscard]] virtual std::vector<double> kinks() const;

  /// For a discrete univariate model, whether its masses follow a smooth curve over its support.
  [[nodiscard]] virtual bool has_smooth_masses() const { return false; }

  /// Closed forms against `q`, which is on the same space, where one is known. Each keeps its
  /// relative accuracy when the two are nearly equal, and may be inf.
  [[nodiscard]] virtual std::optional<double> kl_to(const Model& q) const;
  /// The log of the integral of p^alpha q^(1 - alpha), for a positive alpha other than 1.
  [[nodiscard]] virtual std::optional<double> log_affinity(const Model& q, double alpha) const;
  [[nodiscard]] virtual std::optional<double> total_variation(const Model& q) const;
};

/// The library's way into the private parts of the public classes.
struct Access {
  static SharedModel built_in_model(const Distribution& distribution) {
    return distribution.built_in_model();
  }
  static AnyDistribution wrap(SharedModel model) { return AnyDistribution(std::move(model)); }
  /// Lives as long as `distribution` or a copy of it.
  static const Model& model(const AnyDistribution& distribution);
};

}  // namespace relent::detail::inline model
