// What the kernels of log densities share.
#if defined(RELENT_DISTRIBUTIONS_DENSITY_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef RELENT_DISTRIBUTIONS_DENSITY_INL
#undef RELENT_DISTRIBUTIONS_DENSITY_INL
#else
#define RELENT_DISTRIBUTIONS_DENSITY_INL
#endif

#include "math/elementary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline kernels {

/// `log_density` where z, the signed distance from the support's edge, is not negative, and -inf
/// elsewhere. NaN becomes -inf too: it arises as inf - inf at an end where the density tends to 0.
HWY_INLINE V inside(V z, V log_density) {
  return select(hn::Or(has_sign_bit(z), hn::IsNaN(log_density)), -infinity, log_density);
}

/// log(z^exponent), which is 0 for an exponent of 0 even at z = 0.
HWY_INLINE V log_power(double exponent, V log_z) {
  return exponent == 0 ? splat(0) : exponent * log_z;
}

}  // namespace relent::detail::HWY_NAMESPACE::inline kernels
HWY_AFTER_NAMESPACE();

#endif
