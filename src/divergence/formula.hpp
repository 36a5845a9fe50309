#pragma once

#include <array>
#include <cmath>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "distributions/model/model.hpp"
#include "math/running_sums.hpp"
#include "relent/divergence.hpp"

namespace relent::detail::inline divergence {

/// One of the two distributions of a pair; in sampling, the one that a point was drawn from.
enum class Source { p, q };
inline constexpr std::array<Source, 2> sources{Source::p, Source::q};
constexpr Source opposite(Source source) { return source == Source::p ? Source::q : Source::p; }

inline std::string name_of(Source source) { return source == Source::p ? "p" : "q"; }

/// Two models on the same space.
struct Pair {
  const Model& p;
  const Model& q;

  [[nodiscard]] const Model& operator[](Source source) const { return source == Source::p ? p : q; }
};

/// How an integrand divided by the larger density grows with r = |log(p/q)|: as e^(rate r), as r if
/// `linear`, or not at all. KL is linear where p is larger, and chi-square has rate 1.
struct Growth {
  double rate = 0;      ///< The exponent in e^(rate |log(p/q)|).
  bool linear = false;  ///< Whether the growth is as |log(p/q)|.

  [[nodiscard]] bool is_bounded() const { return rate == 0 && !linear; }
};

/// The integrand q f(p/q) of an f-divergence, or of another integral of that form.
class Integrand {
 public:
  virtual ~Integrand() = default;

  /// Writes the integrand times each point's quadrature weight, to be summed over both supports.
  /// Where it can, it adds a multiple of p - q, which integrates to 0, to be of second order as p
  /// nears q. `log_ratio` is log(p/q), maybe infinite; `log_mass` is log(weight * max(p, q)), maybe
  /// -inf.
  virtual ScaledValues pointwise(Index n, const double* log_ratio, const double* log_mass,
                                 double* out) const = 0;
  /// How the integrand over max(p, q) grows with |log(p/q)|, where `larger` is the denser side.
  [[nodiscard]] virtual Growth growth(Source larger) const;
  /// False if the integrand may have a kink where p = q.
  [[nodiscard]] virtual bool is_smooth_at_crossings() const { return true; }

  /// Whether Monte Carlo draws from this side. The integral is the sum over such sides of the mean
  /// of `sampled`. By default both draw, and a point's value is the integrand over p + q.
  [[nodiscard]] virtual bool draws_from(Source source) const;
  /// The Monte Carlo values at draws from `source`. `log_ratio` is the log of the source's density
  /// over the other's, and may be +inf. The result points to `room`, or to `log_ratio` if that is
  /// the integrand.
  virtual ScaledValues sampled(Source source, Index n, double* log_ratio, double* room) const;
};

using Integrands = std::vector<std::shared_ptr<const Integrand>>;

/// The number value * e^log_scale, which may be beyond the range of a double.
struct Scaled {
  double value = 0;
  double log_scale = 0;

  /// value * e^log_scale as a double, which may overflow or underflow.
  [[nodiscard]] double plain() const {
    return log_scale == 0 || value == 0
               ? value
               : std::copysign(std::exp(std::log(std::abs(value)) + log_scale), value);
  }
};

Scaled operator+(const Scaled& a, const Scaled& b);

/// A divergence, with its derivative in each integral for the propagation of errors.
struct ValueAndGradient {
  static constexpr int max_integrals = 4;

  double value = 0;
  std::array<Scaled, max_integrals> gradient{};  ///< d value / d integral k
};

/// A divergence as a function of a few integrals.
class Formula {
 public:
  Formula(std::string name, std::optional<double> alpha, Integrands integrands)
      : name_(std::move(name)), alpha_(alpha), integrands_(std::move(integrands)) {}
  virtual ~Formula() = default;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::optional<double> alpha() const { return alpha_; }
  [[nodiscard]] const Integrands& integrands() const { return integrands_; }
  /// Whether any integrand needs Monte Carlo draws from this side.
  [[nodiscard]] bool draws_from(Source source) const;
  /// The fastest growth among the integrands, where the density of `larger` is the greater.
  [[nodiscard]] Growth growth(Source larger) const;

  /// The divergence from the values of its integrals. By default it is the only integral.
  [[nodiscard]] virtual ValueAndGradient value_of(std::span<const Scaled> integrals) const;
  [[nodiscard]] virtual std::optional<double> closed_form(const Pair& pair) const;
  /// The c for which a product of two independent pairs with divergences a and b has the divergence
  /// a + b + c a b, if there is one. It is 0 for KL.
  [[nodiscard]] virtual std::optional<double> cross_term() const { return std::nullopt; }
  /// The order a, if the divergence needs the integral of p^a q^(1-a) to a relative accuracy.
  [[nodiscard]] virtual std::optional<double> affinity_order() const { return std::nullopt; }
  /// If the formula is just KL, the side that comes first in it.
  [[nodiscard]] virtual std::optional<Source> kl_source() const { return std::nullopt; }
  /// Whether the divergence of a pair is at least that of any function of it, such as a marginal.
  [[nodiscard]] virtual bool obeys_data_processing() const { return true; }
  /// Whether the divergence is 0 when p = q.
  [[nodiscard]] virtual bool vanishes_for_equals() const { return true; }
  /// Whether the divergence is inf for a pair with no common support, although no integral is.
  [[nodiscard]] virtual bool needs_overlap() const { return false; }
  /// The values that the divergence can take. By default it is any that is not negative.
  [[nodiscard]] virtual Interval range() const;

 private:
  std::string name_;
  std::optional<double> alpha_;  ///< The divergence's order or weight, if it has one.
  Integrands integrands_;
};

}  // namespace relent::detail::inline divergence
