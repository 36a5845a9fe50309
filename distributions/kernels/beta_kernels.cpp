#include "distributions/kernels/beta_kernels.hpp"

#include <algorithm>

#include "distributions/kernels/gamma_sampler.hpp"
#include "math/batch.hpp"
#include "math/special/incomplete.hpp"

#include <hwy/foreach_target.h>

#include "distributions/kernels/density-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline kernels {
namespace {

/// The signed distance from the nearer edge.
HWY_INLINE V nearer(V x, V y) { return select(x < y, x, y); }

}  // namespace

// A draw is the first of two gammas over their sum.
void beta_draws(double a, double b, const LocScale& lower, const LocScale& upper,
                RandomStream& stream, Index n, Column& out) {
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

void beta_log_densities(double a, double b, double log_constant, const LocScale& lower,
                        const LocScale& upper, const Column& points, Index n, double* out) {
  Batch xs;
  Batch ys;
  Batch offsets;
  const Column from_below = upper.with_origin_error(points, n, offsets);
  // A large shape magnifies the rounding of a distance near 1, so its logarithm is then taken from
  // the other distance.
  const bool magnifies = std::max(a, b) >= concentrated_shape;
  if (!magnifies && points.form != Column::Form::anchored_with_log) {
    // The same bits as below in fewer passes, if every point is well inside.
    const UnscaledPoints below = lower.defer_measure(from_below, n, xs);
    const UnscaledPoints above = upper.defer_measure(points, n, ys);
    const auto interior = [=](V raw_x, V raw_y, Out result) HWY_ATTR {
      const V x = (raw_x - below.origin) * below.inverse_scale;
      const V y = (raw_y - above.origin) * above.inverse_scale;
      result = mul_add(a - 1, log_of_normal(x), mul_add(b - 1, log_of_normal(y), log_constant));
      return unless_positive_normal(hn::Min(x, y));
    };
    if (try_transform(n, interior, below.x, above.x, into(out))) {
      return;
    }
  }

  Batch log_xs;
  Batch log_ys;
  lower.measure(from_below, n, xs, log_xs);
  upper.measure(points, n, ys, log_ys);
  const auto kernel = [=](V x, V y, V log_x, V log_y, Out result) HWY_ATTR {
    const V near = nearer(x, y);
    if (magnifies) {
      // Where log1p is the identity its square would underflow slowly.
      const Mask appreciable = near > 0x1p-60;
      const V log_far = select(appreciable, log1p(-select(appreciable, near, 0)), -near);
      log_x = select(x < y, log_x, log_far);
      log_y = select(x < y, log_far, log_y);
    }
    const V rest = b == 1 ? splat(log_constant) : mul_add(b - 1, log_y, log_constant);
    result = inside(near, a == 1 ? rest : mul_add(a - 1, log_x, rest));
  };
  transform(n, kernel, xs, ys, log_xs, log_ys, into(out));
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

}  // namespace relent::detail::HWY_NAMESPACE::inline kernels
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline kernels {

HWY_EXPORT(beta_draws);
HWY_EXPORT(beta_log_densities);
HWY_EXPORT(beta_slopes);

void draw_beta(double a, double b, const LocScale& lower, const LocScale& upper,
               RandomStream& stream, Index n, Column& out) {
  HWY_DYNAMIC_DISPATCH(beta_draws)(a, b, lower, upper, stream, n, out);
}

void beta_log_density(double a, double b, double log_constant, const LocScale& lower,
                      const LocScale& upper, const Column& points, Index n, double* out) {
  HWY_DYNAMIC_DISPATCH(beta_log_densities)(a, b, log_constant, lower, upper, points, n, out);
}

void beta_log_density_slope(double a, double b, Index n, const double* x, const double* y,
                            const double* deviation, double* out) {
  HWY_DYNAMIC_DISPATCH(beta_slopes)(a, b, n, x, y, deviation, out);
}

}  // namespace relent::detail::inline kernels
#endif
