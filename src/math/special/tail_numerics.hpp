#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "math/constants.hpp"
#include "math/special/incomplete.hpp"

// Series, continued fractions and the root finder that the incomplete gamma and beta functions
// share. The gamma is the beta's limit of infinite b. Both are log-concave in a variable t, which
// is log z or logit x, minus a constant. `shortfall` is a - z or a - (a + b) x.
namespace relent::detail::inline special {

/// The log tails and log density at one t: log z for a gamma, logit x for a beta, less a constant.
struct TailsAndDensity {
  LogTails tails{};
  double log_density = 0;  ///< The log of the density of t.
  double shortfall = 0;    ///< The derivative of `log_density` in t.
};

/// The logs of both tails, from the log of the lower one or, if `upper`, of the upper one.
LogTails with_complement(double log_tail, bool upper);

/// log(1 + u) - u, given also log(1 + u) for when u is near -1.
double log1pmx_given_log(double u, double log_ratio);

/// The largest b x (z for a gamma) at which the power series is used, for a < 1. Unlike a continued
/// fraction, it gives the digits of an upper tail that is small because a is.
inline constexpr double power_series_limit = 1.5;

/// log(1 + a Σ (1 - b)_n x^n / (n! (a + n))) over n >= 1, from DLMF 8.17.7. With x = 0 it is the
/// gamma's, DLMF 8.7.1, at z = `bx`.
double log_power_series(double a, double x, double bx);

/// log(x^a (1 - x)^b / B(a, b) / I_x(a, b)), for `shortfall` = a - (a + b) x >= 0, by the continued
/// fraction of DiDonato and Morris (1992). With x = 0 it is the gamma's at z = `bx`.
double log_lower_continued_fraction(double a, double x, double bx, double shortfall);

struct FractionTerm {
  double numerator = 0;
  double denominator = 0;
};

/// first + a_1 / (b_1 + a_2 / (b_2 + ...)) by Lentz's method, where `term(m)` gives a_m and b_m.
template <class Term>
double continued_fraction(double first, const Term& term) {
  // The fractions here need under 200 terms.
  constexpr int most_terms = 1000;
  double value = first;
  double forward = first;
  double backward = 0;
  for (int m = 1; m <= most_terms; ++m) {
    const FractionTerm next = term(m);
    backward = 1 / (next.denominator + next.numerator * backward);
    forward = next.denominator + next.numerator / forward;
    value *= forward * backward;
    if (std::abs(forward * backward - 1) <= epsilon) {
      break;
    }
  }
  return value;
}

/// From this shape on, a continued fraction converges slowly near the mean. It is then evaluated
/// `quadrature_deviations` standard deviations away, and the mass in between is integrated.
inline constexpr double quadrature_shape = 1000;
/// How far from the mean, in standard deviations, a large shape's continued fraction is evaluated.
inline constexpr double quadrature_deviations = 3;

/// The positive nodes of the 20-point Gauss-Legendre rule on [-1, 1], and their weights.
struct GaussRule {
  std::array<double, 10> nodes;
  std::array<double, 10> weights;
};
const GaussRule& twenty_point_rule();

/// The 15-point Gauss-Legendre integral between two ends in either order. That is enough for a
/// smooth density over three standard deviations.
double gauss_legendre(const std::function<double(double)>& density, double from, double to);

/// A first guess at the t (log z or logit x, measured from the mean) with this tail probability. It
/// extends the cube root of Wilson and Hilferty (1931) to the beta, for shapes of 1 or more.
double wilson_hilferty_guess(double a, double b, double probability, bool upper);

/// Solves P(T > t) = `probability` for t if `upper`, and otherwise P(T <= t) = `probability`.
/// `width` is the least scale on which the density of T changes near its mean.
double solve_tail(const std::function<TailsAndDensity(double)>& evaluate, double guess,
                  double width, double probability, bool upper);

}  // namespace relent::detail::inline special
