#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "relent/parameters.hpp"
#include "relent/points.hpp"
#include "relent/random.hpp"
#include "relent/types.hpp"

namespace relent {

class Divergence;

namespace detail {
inline namespace model {
class Model;
struct Access;
}  // namespace model
}  // namespace detail

/// What a coordinate's density is taken against. A simplex spans every coordinate.
enum class Space { continuous, discrete, simplex };

/// A moment that does not exist is inf or NaN.
struct Moments {
  double mean = 0;
  double variance = 0;
  double skewness = 0;
  double excess_kurtosis = 0;
};

/// An immutable probability distribution.
///
/// To add one, derive from DistributionContinuous1D, DistributionDiscrete1D or DistributionND and
/// override `draw` and `log_density`. Hooks are called from several threads at once.
class Distribution {
 public:
  virtual ~Distribution() = default;

  /// `n` points, one after another, each of `dimension()` numbers.
  [[nodiscard]] std::vector<double> rvs(Index n, std::uint64_t seed = fresh_seed()) const;
  [[nodiscard]] std::vector<double> rvs(Index n, RandomStream& stream) const;

  /// Each takes one number, or points laid out as `rvs` returns them, and gives a value per point.
  /// For a discrete coordinate the density is the mass, so `pdf` and `pmf` are the same.
  [[nodiscard]] double log_pdf(double x) const;
  [[nodiscard]] std::vector<double> log_pdf(Values x) const;
  [[nodiscard]] double pdf(double x) const;
  [[nodiscard]] std::vector<double> pdf(Values x) const;
  [[nodiscard]] double log_pmf(double x) const { return log_pdf(x); }
  [[nodiscard]] std::vector<double> log_pmf(Values x) const { return log_pdf(x); }
  [[nodiscard]] double pmf(double x) const { return pdf(x); }
  [[nodiscard]] std::vector<double> pmf(Values x) const { return pdf(x); }
  [[nodiscard]] double cdf(double x) const;
  [[nodiscard]] std::vector<double> cdf(Values x) const;
  /// The least x whose cdf reaches the probability; at 0, the lower end of the support.
  [[nodiscard]] double icdf(double probability) const;
  [[nodiscard]] std::vector<double> icdf(Values probabilities) const;
  /// The survival function 1 - cdf, and the logarithms of both, which keep their digits in the
  /// tails. All but `log_cdf` are univariate.
  [[nodiscard]] double sf(double x) const;
  [[nodiscard]] std::vector<double> sf(Values x) const;
  [[nodiscard]] double log_cdf(double x) const;
  [[nodiscard]] std::vector<double> log_cdf(Values x) const;
  [[nodiscard]] double log_sf(double x) const;
  [[nodiscard]] std::vector<double> log_sf(Values x) const;
  /// The least x whose `sf` is at most the probability; at 1, the lower end of the support.
  [[nodiscard]] double isf(double probability) const;
  [[nodiscard]] std::vector<double> isf(Values probabilities) const;
  /// The derivative of `log_pdf`, which is 0 outside the support.
  [[nodiscard]] double log_pdf_slope(double x) const;
  [[nodiscard]] std::vector<double> log_pdf_slope(Values x) const;

  /// Facts about one coordinate. `moments` and `entropy` throw if their hook gives nothing.
  [[nodiscard]] Space space(Index coordinate = 0) const;
  [[nodiscard]] Interval support(Index coordinate = 0) const;
  [[nodiscard]] Moments moments(Index coordinate = 0) const;
  /// Of all the coordinates. Throws if it is not known.
  [[nodiscard]] Matrix covariance() const;
  /// In nats, of the whole distribution.
  [[nodiscard]] double entropy() const;

  /// These three are for the built-in families, and throw for any other class.
  [[nodiscard]] Parameters get_parameters() const;
  /// A copy with the named parameters changed: `Gamma(2).with_parameters({{"scale", 3}})`.
  [[nodiscard]] AnyDistribution with_parameters(const Parameters& changes) const;
  /// The member of this family of greatest likelihood, for points laid out as `rvs` returns them.
  /// Throws, with the reason, if there is none.
  [[nodiscard]] AnyDistribution fit(Values data, const FitOptions& options = {}) const;

  // Required hooks. The subclasses below supply the first two.

  [[nodiscard]] virtual Index dimension() const = 0;
  [[nodiscard]] virtual Space space_of(Index coordinate) const = 0;
  /// Fills every coordinate of `out` with independent draws, using no randomness but `stream`.
  virtual void draw(RandomStream& stream, Points& out) const = 0;
  /// Writes each point's normalised log density, which is -inf outside the support.
  virtual void log_density(const Points& points, std::span<double> out) const = 0;

  // Optional hooks. One that returns false or nothing is absent.

  /// Writes the cdf of each point.
  virtual bool cumulative(const Points& points, std::span<double> out) const;
  /// Writes the quantile of each probability.
  virtual bool quantile(std::span<const double> probabilities, Points& out) const;
  /// Writes the derivative of the log density at each point.
  virtual bool log_density_slope(const Points& points, std::span<double> out) const;
  /// The smallest interval that holds all of a coordinate's mass.
  [[nodiscard]] virtual std::optional<Interval> support_of(Index coordinate) const;
  [[nodiscard]] virtual std::optional<Moments> moments_of(Index coordinate) const;
  [[nodiscard]] virtual std::optional<double> known_entropy() const;
  /// The divergence of p from q, where this object is one of the two. An object of a user's class
  /// is passed as itself, so `dynamic_cast` finds it; a built-in one has `spec` and
  /// `get_parameters`.
  [[nodiscard]] virtual std::optional<double> closed_form(const Divergence& divergence,
                                                          const Distribution& p,
                                                          const Distribution& q) const;
  /// The text that the distribution prints as. A built-in one parses back to the same bits.
  [[nodiscard]] virtual std::string spec() const;

 protected:
  Distribution() = default;
  Distribution(const Distribution&) = default;
  Distribution(Distribution&&) = default;
  Distribution& operator=(const Distribution&) = default;
  Distribution& operator=(Distribution&&) = default;

 private:
  friend struct detail::Access;
  /// The library's own form of a built-in distribution, and null for any other.
  [[nodiscard]] virtual std::shared_ptr<const detail::Model> built_in_model() const;
};

std::ostream& operator<<(std::ostream& out, const Distribution& distribution);

class Distribution1D : public Distribution {
 public:
  [[nodiscard]] Index dimension() const final { return 1; }
};

class DistributionContinuous1D : public Distribution1D {
 public:
  [[nodiscard]] Space space_of(Index /*coordinate*/) const final { return Space::continuous; }
};

/// A distribution on the whole numbers.
class DistributionDiscrete1D : public Distribution1D {
 public:
  [[nodiscard]] Space space_of(Index /*coordinate*/) const final { return Space::discrete; }
};

/// Every coordinate is continuous unless `space_of` is overridden.
class DistributionND : public Distribution {
 public:
  [[nodiscard]] Space space_of(Index /*coordinate*/) const override { return Space::continuous; }
};

}  // namespace relent
