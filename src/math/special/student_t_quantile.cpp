#include <boost/math/distributions/students_t.hpp>

#include "math/special/boost_policy.hpp"
#include "math/special/functions.hpp"

namespace relent::detail::inline special {

double student_t_quantile(double df, double p) {
  return quantile(boost::math::students_t_distribution<double, QuietPolicy>(df), p);
}

}  // namespace relent::detail::inline special
