#include "distributions/collection/beta_kernels.hpp"

#include <cmath>

#include "distributions/collection/gamma_sampler.hpp"
#include "math/batch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "distributions/collection/beta_kernels.cpp"
#include <hwy/foreach_target.h>

#include "distributions/baseclass/density-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE {
namespace {

/// The signed distance from the nearer edge.
HWY_INLINE V nearer(V x, V y) { return select(x < y, x, y); }

}  // namespace

// A draw is the first of two gammas over their sum.
void beta_draws(double a, double b, const Frame& lower, const Frame& upper, RandomStream& stream,
                Index n, Column& out) {
  Batch first;
  Batch second;
  // Then no draw underflows, and fewer than one in 1e25 rounds to 1.
  if (a >= 1 && b >= 2 && a <= 1000 * b && b < 1e200) {
    draw_standard_gamma(a, stream, n, first, nullptr);
    draw_standard_gamma(b, stream, n, second, nullptr);
    transform(
        n, [](V g, V h, Out x) HWY_ATTR { x = g / (g + h); }, first, second, into(first));
    lower.place_from_edge(n, first, out);
    return;
  }

  Batch log_first;
  Batch log_second;
  draw_standard_gamma(a, stream, n, first, log_first);
  draw_standard_gamma(b, stream, n, second, log_second);
  Batch near;
  Batch log_near;
  const auto share = [](V g, V h, V log_g, V log_h, Out part, Out log_part) HWY_ATTR {
    const V log_odds = -hn::Abs(log_g - log_h);
    const V lesser = select(log_g < log_h, g, h);
    const V greater = select(log_g < log_h, h, g);
    const Mask normal = lesser >= smallest_normal;
    V odds = select(normal, lesser, 1) / select(normal, greater, 1);
    if (!all(normal)) {
      odds = select(normal, odds, exp(log_odds));
    }
    part = odds / (1 + odds);
    log_part = log_odds - log1p(select(odds > 0x1p-60, odds, 0));
  };
  transform(n, share, first, second, log_first, log_second, into(near), into(log_near));

  // Every draw is placed as if from below, and those nearer the upper edge are then reflected.
  lower.place(n, near, log_near, out);
  const auto reflect = [from = lower.origin(), to = upper.origin()](
                           V log_g, V log_h, V distance, Out x, Out origin, Out offset) HWY_ATTR {
    const V anchor = select(log_g < log_h, from, to);
    const V signed_distance = select(log_g < log_h, distance, -distance);
    x = anchor + signed_distance;
    origin = anchor;
    offset = signed_distance;
  };
  transform(n, reflect, log_first, log_second, out.offset, into(out.x), into(out.origin),
            into(out.offset));
}

// The logarithm for the farther edge comes from the nearer distance, which has more digits.
void beta_log_densities(double a, double b, double log_constant, const Frame& lower,
                        const Frame& upper, const Column& points, Index n, double* out) {
  Batch xs;
  Batch ys;
  lower.measure(points, n, xs);
  upper.measure(points, n, ys);

  bool underflows = false;
  const auto take_log = [&underflows](V x, V y, Out log_near) HWY_ATTR {
    const V near = hn::Abs(nearer(x, y));
    if (HWY_UNLIKELY(any(near < smallest_normal))) {
      underflows = true;
    }
    log_near = log_of_normal(near);
  };
  transform(n, take_log, xs, ys, into(out));
  if (underflows) {
    Batch log_xs;
    Batch log_ys;
    lower.measure(points, n, xs, log_xs);
    upper.measure(points, n, ys, log_ys);
    const auto mend = [](V x, V y, V log_x, V log_y, V taken, Out log_near) HWY_ATTR {
      log_near = select(nearer(x, y) < smallest_normal, select(x < y, log_x, log_y), taken);
    };
    transform(n, mend, xs, ys, log_xs, log_ys, out, into(out));
  }

  const auto kernel = [=](V x, V y, V log_near, Out result) HWY_ATTR {
    const V near = nearer(x, y);
    const V near_power = select(x < y, a - 1, b - 1);
    const V far_power = select(x < y, b - 1, a - 1);
    // Where log1p is the identity its square would underflow slowly.
    const Mask appreciable = near > 0x1p-60;
    const V log_far = select(appreciable, log1p(-select(appreciable, near, 0)), -near);
    const V near_term = select(equal(near_power, 0), 0, near_power * log_near);
    result = inside(near, near_term + mul_add(far_power, log_far, log_constant));
  };
  transform(n, kernel, xs, ys, out, into(out));
}

void beta_slopes(double a, double b, Index n, const double* xs, const double* ys,
                 const double* deviation, double* out) {
  const bool concentrated = deviation != nullptr;
  const auto kernel = [=](V x, V y, V u, Out result) HWY_ATTR {
    V slope = (a == 1 ? splat(0) : (a - 1) / x) - (b == 1 ? splat(0) : (b - 1) / y);
    if (concentrated) {
      slope = select(hn::Abs(u) < 0.5, mul_add(u, -a, x - y) / (x * y), slope);
    }
    result = select(has_sign_bit(nearer(x, y)), 0, slope);
  };
  transform(n, kernel, xs, ys, concentrated ? deviation : xs, into(out));
}

}  // namespace relent::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail {

HWY_EXPORT(beta_draws);
HWY_EXPORT(beta_log_densities);
HWY_EXPORT(beta_slopes);

void draw_beta(double a, double b, const Frame& lower, const Frame& upper, RandomStream& stream,
               Index n, Column& out) {
  HWY_DYNAMIC_DISPATCH(beta_draws)(a, b, lower, upper, stream, n, out);
}

void beta_log_density(double a, double b, double log_constant, const Frame& lower,
                      const Frame& upper, const Column& points, Index n, double* out) {
  HWY_DYNAMIC_DISPATCH(beta_log_densities)(a, b, log_constant, lower, upper, points, n, out);
}

void beta_slope(double a, double b, Index n, const double* x, const double* y,
                const double* deviation, double* out) {
  HWY_DYNAMIC_DISPATCH(beta_slopes)(a, b, n, x, y, deviation, out);
}

}  // namespace relent::detail
#endif
