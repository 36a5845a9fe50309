#pragma once

#include <algorithm>
#include <cmath>
#include <string_view>
#include <vector>

#include "distributions/kernels/alias_table.hpp"
#include "distributions/kernels/cached_table.hpp"
#include "distributions/model/tails.hpp"
#include "distributions/model/univariate.hpp"
#include "math/special/incomplete.hpp"

namespace relent::detail::inline families {

/// A double holds every whole number up to this one.
inline constexpr double largest_whole = 0x1p53;

/// Returns `value` if it is whole and in [least, most], or throws, naming `owner`'s `name`.
double require_whole(std::string_view owner, std::string_view name, double value, double least,
                     double most = largest_whole);

/// Returns the p of a count of trials up to a success, or throws.
double require_chance_of_success(std::string_view owner, double p);

/// A Poisson, binomial or negative binomial count, plus `loc`, which is the last parameter.
class CountFamily : public UnivariateFamily {
 public:
  [[nodiscard]] Space space_of(Index /*coordinate*/) const final { return Space::discrete; }
  [[nodiscard]] bool has_smooth_masses() const final { return true; }
  [[nodiscard]] SharedMap cube_map() const final { return count_map(*this); }
  bool quantile(std::span<const double> probabilities, Points& out) const final;
  [[nodiscard]] double tail_probability(const Point& point, Tail tail) const final;
  [[nodiscard]] double log_tail_probability(const Point& point, Tail tail) const final;
  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const final;
  [[nodiscard]] std::optional<Moments> moments_of(Index coordinate) const final;
  [[nodiscard]] std::optional<double> known_entropy() const override;

 protected:
  CountFamily(const Family& family, const Arguments& arguments);
  [[nodiscard]] double loc() const { return loc_; }
  /// All but 1e-18 of the mass is within this of the mean.
  [[nodiscard]] double reach() const;

  [[nodiscard]] virtual Interval count_bounds() const = 0;  ///< The support of X - loc.
  [[nodiscard]] virtual Moments count_moments() const = 0;  ///< The moments of X - loc.
  /// Fills `out` with draws of the count X - loc.
  virtual void draw_counts(RandomStream& stream, std::span<double> out) const = 0;
  /// Writes log P(X - loc = counts[i]).
  virtual void log_masses(Index n, const double* counts, double* out) const = 0;
  /// log P(K <= count) and log P(K > count) for K = X - loc, with lower <= count < upper bound.
  [[nodiscard]] virtual LogTails count_tails(double count) const = 0;

 private:
  /// The log masses of the counts that hold all but 1e-18 of the mass.
  struct Table {
    double first = 0;  ///< The outcome, loc included, that log_masses[0] belongs to.
    std::vector<double> log_masses;
  };

  [[nodiscard]] Interval bounds() const final;
  void draw_batch(RandomStream& stream, Index n, Column& out) const final;
  void log_density_batch(const Column& points, Index n, double* out) const final;
  /// Whether a batch of n uses the tables, which a short batch or a wide distribution does not.
  /// Draws depend on the answer, so it must not depend on past use.
  [[nodiscard]] bool is_tabulated(Index n) const;
  [[nodiscard]] const Table& table() const;         ///< The log masses, built on demand.
  [[nodiscard]] const AliasTable& sampler() const;  ///< The alias table, built on demand.

  double loc_;
  CachedTable<Table> table_;
  CachedTable<AliasTable> sampler_;
};

}  // namespace relent::detail::inline families
