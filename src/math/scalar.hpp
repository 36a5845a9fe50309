#pragma once

// Elementary expressions that keep their relative accuracy near their zeros.
namespace relent::detail::inline math {

/// Extended precision: it holds a product of a few doubles without overflow, with digits to spare.
using Wide = long double;

constexpr double square(double x) { return x * x; }

/// log(a / b) for positive a and b, even if the quotient overflows.
double log_of_ratio(double a, double b);

double log_add_exp(double a, double b);  ///< log(e^a + e^b)
double log1mexp(double x);               ///< log(1 - e^x), for x <= 0

double expm1mx(double x);  ///< e^x - 1 - x

/// log(1 - w + w e^x) - w x, for any real weight w. It is -inf where the logarithm's argument is
/// not positive.
double jensen_gap(double w, double x);

}  // namespace relent::detail::inline math
