#include "math/arrays.hpp"

#include <hwy/foreach_target.h>

#include "math/normal-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline math {

void exp_kernel(Index n, const double* x, double* out) {
  transform(
      n, [](V v, Out result) HWY_ATTR { result = exp(v); }, x, into(out));
}

void log_abs_kernel(Index n, const double* x, double* out) {
  transform(
      n, [](V v, Out result) HWY_ATTR { result = log(hn::Abs(v)); }, x, into(out));
}

void normal_cdf_kernel(Index n, const double* z, double* out) {
  transform(
      n, [](V v, Out result) HWY_ATTR { result = normal_cdf(v); }, z, into(out));
}

void normal_quantile_kernel(Index n, const double* p, double* out) {
  transform(
      n, [](V v, Out result) HWY_ATTR { result = normal_quantile(v); }, p, into(out));
}

double weighted_sum_kernel(Index n, const double* x, double weight) {
  return accumulate(
      n, [=](V total, V v) HWY_ATTR { return mul_add(v, weight, total); }, x);
}

}  // namespace relent::detail::HWY_NAMESPACE::inline math
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline math {

HWY_EXPORT(exp_kernel);
HWY_EXPORT(log_abs_kernel);
HWY_EXPORT(normal_cdf_kernel);
HWY_EXPORT(normal_quantile_kernel);
HWY_EXPORT(weighted_sum_kernel);

void exp_each(Index n, const double* x, double* out) {
  HWY_DYNAMIC_DISPATCH(exp_kernel)(n, x, out);
}

void log_abs_each(Index n, const double* x, double* out) {
  HWY_DYNAMIC_DISPATCH(log_abs_kernel)(n, x, out);
}

void normal_cdf_each(Index n, const double* z, double* out) {
  HWY_DYNAMIC_DISPATCH(normal_cdf_kernel)(n, z, out);
}

void normal_quantile_each(Index n, const double* p, double* out) {
  HWY_DYNAMIC_DISPATCH(normal_quantile_kernel)(n, p, out);
}

double weighted_sum(Index n, const double* x, double weight) {
  return HWY_DYNAMIC_DISPATCH(weighted_sum_kernel)(n, x, weight);
}

double normal_cdf(double z) {
  normal_cdf_each(1, &z, &z);
  return z;
}

double normal_quantile(double p) {
  normal_quantile_each(1, &p, &p);
  return p;
}

}  // namespace relent::detail::inline math
#endif
