#pragma once

// Scalar special functions. They keep Boost.Math, which is slow to compile, out of other files.
// None throws, and all may be called from several threads. Shapes are positive and finite.
namespace relent::detail::inline special {

double log_gamma(double a);
double log_gamma_one_plus(double a);  ///< log Γ(1 + a), to relative accuracy near a = 0.
/// log Γ(a) minus Stirling's (a - 1/2) log a - a + log √(2π). It is about 1 / (12 a).
double stirling_error(double a);
double scaled_digamma_gap(double a);  ///< a (log a - ψ(a)), which falls from 1 to 1/2 as a grows.
/// log Γ(b + a) - log Γ(b) - a log b, to relative accuracy in a however small that is.
double log_scaled_pochhammer(double b, double a);
double log_beta(double a, double b);
double log1pmx(double x);  ///< log(1 + x) - x for x >= -1, without cancellation near 0.

double student_t_quantile(double df, double p);

}  // namespace relent::detail::inline special
