#pragma once

// The regularised incomplete gamma and beta functions and their inverses. They work in logarithms,
// so they hold where the argument or the result underflows, and their time is bounded for all
// shapes. Boost.Math 1.74's do neither.
namespace relent::detail::inline special {

/// From this shape on, densities are expanded about the mean, since the terms of the textbook
/// formula grow like a log a and cancel.
inline constexpr double concentrated_shape = 30;

/// log P(X <= x) and log P(X > x).
struct LogTails {
  double lower = 0;  ///< log P(X <= x)
  double upper = 0;  ///< log P(X > x)
};

/// The incomplete gamma's argument z, in three forms: each keeps digits that the others lose.
struct GammaArgument {
  double z = 0;
  double log_z = 0;
  double shortfall = 0;  ///< a - z, for the shape a.
};

/// The incomplete beta's argument x, in several forms: each keeps digits that the others lose.
struct BetaArgument {
  double x = 0;
  double log_x = 0;
  double y = 0;  ///< 1 - x
  double log_y = 0;
  double shortfall = 0;  ///< a - (a + b) x, for the shapes a and b.
};

/// Returns the logs of the regularised incomplete gammas P(a, x) and Q(a, x), for x in [0, inf].
LogTails incomplete_gamma(double a, const GammaArgument& at);
/// Returns log I_x(a, b) and log(1 - I_x(a, b)), for x in [0, 1] and finite a + b. Of `log_x` and
/// `log_y`, only the lesser is read.
LogTails incomplete_beta(double a, double b, const BetaArgument& at);

/// Solves P(a, z) = probability for z, or Q(a, z) if `upper`. The probability is in (0, 1).
GammaArgument inverse_incomplete_gamma(double a, double probability, bool upper);
/// Solves I_x(a, b) = probability for x, or 1 - I_x(a, b) if `upper`.
BetaArgument inverse_incomplete_beta(double a, double b, double probability, bool upper);

/// log(z f(z)) at the mean z = a, where f is the gamma density: the peak log density of log z.
double gamma_log_peak(double a);
/// log(x (1 - x) f(x)) at the mean, where f is the beta density: the peak log density of logit x.
double beta_log_peak(double a, double b);

}  // namespace relent::detail::inline special
