#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "distributions/model/cube_map.hpp"
#include "distributions/model/family.hpp"
#include "distributions/model/point.hpp"
#include "distributions/model/tail_expansion.hpp"
#include "math/batch.hpp"
#include "relent/any_distribution.hpp"

namespace relent::detail::inline model {

class LocScale;
class QuantileTable;

/// A support as sorted disjoint intervals. On a discrete coordinate, the whole numbers in them.
using SupportSet = std::vector<Interval>;

/// The union of the intervals, as disjoint intervals in increasing order.
SupportSet interval_union(std::vector<Interval> intervals, Space space);

enum class Tail { lower, upper };  ///< A side of a distribution: towards -inf or towards +inf.

inline Tail opposite(Tail tail) { return tail == Tail::lower ? Tail::upper : Tail::lower; }
inline double sign_of(Tail tail) { return tail == Tail::lower ? -1 : 1; }
inline double end_of(Interval range, Tail tail) {
  return tail == Tail::lower ? range.lower : range.upper;
}

/// Runs `body(i)` for each i below `count`, as coroutines on the calling thread.
using Lockstep = void (*)(Index count, const std::function<void(Index)>& body);

/// One term of a mixture. The mixture owns the model.
struct Component {
  double weight = 0;
  double log_weight = 0;
  const Model* model = nullptr;
};

/// One factor of a product of independent distributions. The product owns the model.
struct IndependentFactor {
  const Model* model = nullptr;
  Index start = 0;  ///< The first of the product's coordinates that belong to this factor.

  /// A view of this factor's coordinates of the product's points.
  [[nodiscard]] Points coordinates(const Points& points) const;
};

/// A distribution as the library sees it: the public hooks, and the capabilities that an estimator
/// may ask for without knowing the family. By default a capability is absent (null, empty or
/// nothing) or is derived from the public hooks. A hook takes at most `batch_size` points.
class Model : public Distribution {
 public:
  ~Model() override;
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;

  /// Whether the model has a family and arguments, which a user's own class does not.
  [[nodiscard]] bool is_built_in() const { return family_ != nullptr; }
  [[nodiscard]] bool is_of(const Family& family) const { return family_ == &family; }
  [[nodiscard]] const Family& family() const { return *family_; }
  [[nodiscard]] Arguments arguments() const;
  /// The arguments without a copy, or none if they are a few numbers.
  [[nodiscard]] std::span<const ParameterValue> compound_arguments() const {
    return other_arguments_ ? *other_arguments_ : std::span<const ParameterValue>();
  }
  /// One argument, counted from the end if `position` is negative. Its contents are the model's
  /// own.
  [[nodiscard]] ParameterValue argument(Index position) const;
  [[nodiscard]] std::string spec() const override;
  /// The user's own object if this model wraps one, and otherwise the model itself.
  [[nodiscard]] virtual const Distribution& as_given() const { return *this; }
  /// The model of another family that this one is only a new name for, or else the model itself.
  [[nodiscard]] virtual const Model& canonical() const { return *this; }

  /// Draws, and writes each draw's log density, which a sampler often knows at little cost.
  virtual void draw_with_log_density(RandomStream& stream, Points& out, Batch& logs) const {
    draw(stream, out);
    log_density(out, logs.first(out.size()));
  }

  /// A mixture's components of positive weight. The weights sum to 1.
  [[nodiscard]] virtual std::span<const Component> mixture_components() const { return {}; }
  /// An independent joint's marginals, with nested joints replaced by their own marginals.
  [[nodiscard]] virtual std::span<const IndependentFactor> independent_factors() const {
    return {};
  }
  /// The distribution of one coordinate, or null if it is not known. It may borrow from this model.
  [[nodiscard]] virtual SharedModel marginal_of(Index /*coordinate*/) const { return nullptr; }
  /// The same for two or more coordinates together, in the order given.
  [[nodiscard]] virtual SharedModel joint_marginal_of(
      std::span<const Index> /*coordinates*/) const {
    return nullptr;
  }
  /// Whether the coordinates are known to be independent.
  [[nodiscard]] virtual bool is_product() const { return dimension() == 1; }
  /// Whether it is known to be a normal distribution, which its means and covariances then decide.
  [[nodiscard]] virtual bool is_gaussian() const { return false; }
  /// By default it is known only for independent coordinates.
  [[nodiscard]] virtual std::optional<Matrix> covariance_matrix() const;
  /// Where a coordinate has mass, if that is known.
  [[nodiscard]] virtual std::optional<SupportSet> support_set(Index coordinate) const;

  /// Whether `cube_map` works: every user's class in the model must have a univariate quantile.
  [[nodiscard]] virtual bool has_cube_map() const { return is_built_in() || has_tail_quantile(); }
  /// Builds the quasi-Monte Carlo sampler, which may be costly. It borrows this model.
  [[nodiscard]] virtual SharedMap cube_map() const { return quantile_map(*this); }

  [[nodiscard]] virtual bool has_tail_probability() const;  ///< Is univariate, with a cdf.
  [[nodiscard]] virtual bool has_tail_quantile() const;     ///< Is univariate, with a quantile.
  /// P(X <= x) or P(X > x), each to its own relative accuracy.
  [[nodiscard]] virtual double tail_probability(const Point& point, Tail tail) const;
  /// Its logarithm, which is right where it underflows. By default that is by integration.
  [[nodiscard]] virtual double log_tail_probability(const Point& point, Tail tail) const;
  /// The least x with P(X <= x) >= probability, or with P(X > x) <= probability. The probability is
  /// in (0, 1/2].
  [[nodiscard]] virtual Point tail_quantile(double probability, Tail tail) const;
  /// Writes the normal score Φ^-1(F(x)) of each point of a continuous model.
  virtual void measure_scores(const Column& points, Index n, double* scores) const;
  /// Writes the points that have those scores.
  virtual void place_scores(Index n, const double* scores, Column& out) const;
  /// A fast form of a continuous model's two tails and their quantiles, made on first use.
  [[nodiscard]] const QuantileTable& quantile_table() const;
  /// The asymptotic form of the log density as x rises (Tail::upper) or falls to `at` through the
  /// support. `at` may be infinite.
  [[nodiscard]] virtual std::optional<TailExpansion> tail_expansion(double at,
                                                                    Tail direction) const;
  /// The points inside a univariate support where the density is not smooth.
  [[nodiscard]] virtual std::vector<double> kinks() const { return {}; }
  /// An end of the support such as loc + scale need not be a double. This gives the map that
  /// measures a point's distance from the true end, rounding error included, or null if there is no
  /// such end.
  [[nodiscard]] virtual const LocScale* rounded_edge(Tail /*end*/) const { return nullptr; }
  /// Whether a discrete model's masses follow a smooth curve over its support.
  [[nodiscard]] virtual bool has_smooth_masses() const { return false; }

  /// A model with a high cost per call, such as a Python object, has blocks of samples run through
  /// this function, so that it can join their calls of a hook into one.
  [[nodiscard]] virtual Lockstep lockstep() const;
  /// Whether a user's class makes each draw from its quantile, so a few quantiles cost less.
  [[nodiscard]] virtual bool draws_by_inversion() const { return false; }

 protected:
  Model() = default;
  Model(const Family& family, Arguments arguments);

 private:
  friend bool are_identical(const Model& a, const Model& b);

  const Family* family_ = nullptr;
  /// The arguments, if they are a few numbers. That nearly halves the memory of a long list.
  std::array<double, 3> numbers_{};
  std::unique_ptr<const Arguments> other_arguments_;  ///< Null if `numbers_` holds them.
  mutable std::atomic<const QuantileTable*> table_ = nullptr;
};

/// The library's way into the private parts of the public classes.
struct Access {
  /// The model behind one of the library's own distribution classes, or null for a user's class.
  static SharedModel built_in_model(const Distribution& distribution) {
    return distribution.built_in_model();
  }
  static AnyDistribution wrap(SharedModel model) { return AnyDistribution(std::move(model)); }
  /// Returns the model inside `distribution`, which lives as long as any copy of that does.
  static const Model& model(const AnyDistribution& distribution);
};

/// Returns a built-in distribution's model. For a user's class, throws that it has no `feature`.
const Model& require_built_in(const Distribution& distribution, std::string_view feature);

/// Whether no class of a user's own is anywhere inside the model.
bool is_all_built_in(const Model& model);

/// The log density at one point of a univariate model.
double log_density_at(const Model& model, const Point& point);

/// A symmetric matrix from `entry(row, column)`, which is asked only for the lower triangle.
Matrix symmetric_matrix(Index size, const std::function<double(Index, Index)>& entry);

/// Whether a and b are one object, or are of one family with equal arguments.
bool are_identical(const Model& a, const Model& b);

/// A mixture's components, with nested mixtures replaced by their own. Any other model is its own
/// single component.
std::vector<const Model*> flattened_components(const Model& model);

}  // namespace relent::detail::inline model
