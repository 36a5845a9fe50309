#include <boost/math/distributions/students_t.hpp>

#include "math/special.hpp"
#include "math/special_policy.hpp"

namespace relent::detail::inline math {

double student_t_quantile(double df, double p) {
  return quantile(boost::math::students_t_distribution<double, QuietPolicy>(df), p);
}

}  // namespace relent::detail::inline math
