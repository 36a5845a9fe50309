#pragma once

// The regularised incomplete gamma and beta functions and their inverses. They work in logarithms,
// so they hold where the argument or the result underflows, and their time is bounded for all
// shapes. Boost.Math 1.74's do neither.
namespace relent::detail::inline math {

/// From this shape on, densities are written about the mean, since the terms of the plain formula
/// grow like a log a and cancel.
inline constexpr double concentrated_shape = 30;

struct LogTails {
  double lower = 0;
  double upper = 0;
};

/// An argument, in each of the forms that keeps digits which the others lose.
struct GammaArgument {
  double z = 0;
  double log_z = 0;
  /// a - z
  double shortfall = 0;
};

struct BetaArgument {
  double x = 0;
  double log_x = 0;
  /// 1 - x
  double y = 0;
  double log_y = 0;
  /// a - (a + b) x
  double shortfall = 0;
};

/// The argument may be 0 or infinite, but not negative.
LogTails incomplete_gamma(double a, const GammaArgument& at);
/// The argument is in [0, 1], and a + b is finite. Of the two logarithms, only that of the lesser
/// of x and y is read.
LogTails incomplete_beta(double a, double b, const BetaArgument& at);

/// Where the lower or the upper tail has the given probability, which is in (0, 1).
GammaArgument inverse_incomplete_gamma(double a, double probability, bool upper);
BetaArgument inverse_incomplete_beta(double a, double b, double probability, bool upper);

/// log(z f(z)) at the gamma distribution's mean, for its density f.
double gamma_log_height(double a);
/// log(x (1 - x) f(x)) at the beta distribution's mean.
double beta_log_height(double a, double b);

}  // namespace relent::detail::inline math
