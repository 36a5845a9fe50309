// Stops a build that would give wrong answers. cmake/arithmetic.cmake has the flags that we need.
#include <limits>

#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__ || defined(__ASSOCIATIVE_MATH__) || \
    defined(__RECIPROCAL_MATH__)
#error "relent needs NaN, infinity and IEEE rounding: add -fno-fast-math -ffp-contract=off"
#endif

static_assert(std::numeric_limits<long double>::digits >= 64 &&
                  std::numeric_limits<long double>::max_exponent >= 16384,
              "relent needs a long double of 80 or 128 bits: its closed forms and its tests for an "
              "infinite divergence multiply doubles that would otherwise overflow or cancel");
