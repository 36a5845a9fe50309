// Elementwise functions, computed in doubles. Derivatives come from x, never from the rounded
// value, so that they keep their digits where a function saturates.
#include "tensor/unary.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <type_traits>

#include "math/batch.hpp"
#include "tensor/chunks.hpp"
#include "tensor/node.hpp"

#include <hwy/foreach_target.h>

#include "math/normal-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline tensor {
namespace {

template <class Function>
HWY_INLINE V lane_by_lane(V x, const Function& function) {
  double values[lanes];
  store(x, values);
  std::transform(values, values + lanes, values, function);
  return load(values);
}

SinCos sin_cos(V x) {
  // Pi/2 in three parts of 33 bits and a rest, whose products with a whole number below 2^20 are
  // exact (Cody and Waite).
  const V turns = mul_add(x, 2 / pi, elementary::rounder) - elementary::rounder;
  V rest = x;
  for (const double part :
       {0x1.921fb544p+0, 0x1.0b4611a6p-34, 0x1.3198a2ep-69, 0x1.b839a252049c1p-104}) {
    rest = rest - turns * part;
  }
  const SinCos near = sin_cos_pi_near_zero(rest / pi);
  const SinCos quadrant = sin_cos_pi(turns * 0.5);
  const SinCos result{near.sin * quadrant.cos + near.cos * quadrant.sin,
                      near.cos * quadrant.cos - near.sin * quadrant.sin};
  const Mask plain = hn::And(hn::Abs(x) < 1e6, hn::Abs(x) > 1e-300);
  if (HWY_LIKELY(all(plain))) {
    return result;
  }
  return {select(plain, result.sin, lane_by_lane(x, [](double v) { return std::sin(v); })),
          select(plain, result.cos, lane_by_lane(x, [](double v) { return std::cos(v); }))};
}

HWY_INLINE V logistic(V x) {
  const V small = exp(-hn::Abs(x));
  return select(x < 0, small, 1) / (1 + small);
}

HWY_INLINE V logistic_derivative(V x) {
  const V small = exp(-hn::Abs(x));
  return small / ((1 + small) * (1 + small));
}

/// x * factor, for a factor that vanishes faster than x grows.
HWY_INLINE V times_vanishing(V x, V factor) { return select(equal(factor, 0), 0, x * factor); }

// Each function has a value and a derivative at x, and may use a number `c`.

struct Abs {
  static V value(V x, double) { return hn::Abs(x); }
  static V derivative(V x, double) { return select(x > 0, 1, select(x < 0, -1, x)); }
};

struct Square {
  static V value(V x, double) { return x * x; }
  static V derivative(V x, double) { return x + x; }
};

struct Sqrt {
  static V value(V x, double) { return hn::Sqrt(x); }
  static V derivative(V x, double) { return 0.5 / hn::Abs(hn::Sqrt(x)); }
};

/// Calls std::pow, since exp(c log x) loses digits in proportion to its argument.
struct Power {
  static V value(V x, double c) {
    if (c == 1 || c == 2) {
      return c == 1 ? x : x * x;
    }
    return lane_by_lane(x, [c](double v) { return std::pow(v, c); });
  }
  static V derivative(V x, double c) { return c == 0 ? splat(0) : c * value(x, c - 1); }
};

struct Exp {
  static V value(V x, double) { return exp(x); }
  static V derivative(V x, double) { return exp(x); }
};

struct Expm1 : Exp {
  static V value(V x, double) { return expm1(x); }
};

struct Log {
  static V value(V x, double) { return log(x); }
  static V derivative(V x, double) { return 1 / x; }
};

struct Log1p {
  static V value(V x, double) { return log1p(x); }
  static V derivative(V x, double) { return 1 / (1 + x); }
};

struct Sin {
  static V value(V x, double) { return sin_cos(x).sin; }
  static V derivative(V x, double) { return sin_cos(x).cos; }
};

struct Cos {
  static V value(V x, double) { return sin_cos(x).cos; }
  static V derivative(V x, double) { return -sin_cos(x).sin; }
};

struct Tanh {
  static V value(V x, double) {
    const V drop = expm1(-2 * hn::Abs(x));
    return hn::CopySign(drop / (2 + drop), x);
  }
  static V derivative(V x, double) { return 4 * logistic_derivative(x + x); }
};

struct LeakyRelu {
  static V value(V x, double c) { return select(x < 0, times_vanishing(x, splat(c)), x); }
  static V derivative(V x, double c) { return select(x > 0, 1, c); }
};

struct Elu {
  static V value(V x, double c) { return select(x > 0, x, c * expm1(x)); }
  static V derivative(V x, double c) { return select(x > 0, 1, c * exp(x)); }
};

struct Gelu {
  static V value(V x, double) { return times_vanishing(x, normal_cdf(x)); }
  static V derivative(V x, double) {
    constexpr double peak = std::numbers::inv_sqrtpi * sqrt_half;
    return normal_cdf(x) + times_vanishing(x, times_gaussian(splat(peak), 0.5, hn::Abs(x)));
  }
};

struct Silu {
  static V value(V x, double) { return times_vanishing(x, logistic(x)); }
  static V derivative(V x, double) {
    return logistic(x) + times_vanishing(x, logistic_derivative(x));
  }
};

struct Sigmoid {
  static V value(V x, double) { return logistic(x); }
  static V derivative(V x, double) { return logistic_derivative(x); }
};

struct Softplus {
  static V value(V x, double) { return softplus(x); }
  static V derivative(V x, double) { return logistic(x); }
};

/// Writes the values of a batch, or if there is an `upstream` the gradient.
template <class Function>
void evaluate(Index n, const double* x, const double* upstream, double c, double* out) {
  if (upstream == nullptr) {
    transform(
        n, [c](V v, Out value) HWY_ATTR { value = Function::value(v, c); }, x, into(out));
    return;
  }
  // An upstream gradient of 0 gives 0, even where the derivative is infinite.
  transform(
      n,
      [c](V v, V g, Out gradient)
          HWY_ATTR { gradient = times_vanishing(Function::derivative(v, c), g); },
      x, upstream, into(out));
}

}  // namespace

using Kernel = void (*)(Index, const double*, const double*, double, double*);

Kernel kernel_of(UnaryOp function) {
  // In the order of the enumeration.
  static constexpr std::array kernels{
      &evaluate<Abs>,     &evaluate<Square>,    &evaluate<Sqrt>,  &evaluate<Power>, &evaluate<Exp>,
      &evaluate<Expm1>,   &evaluate<Log>,       &evaluate<Log1p>, &evaluate<Sin>,   &evaluate<Cos>,
      &evaluate<Tanh>,    &evaluate<LeakyRelu>, &evaluate<Elu>,   &evaluate<Gelu>,  &evaluate<Silu>,
      &evaluate<Sigmoid>, &evaluate<Softplus>};
  return kernels[static_cast<std::size_t>(function)];
}

void evaluate_doubles(UnaryOp function, Index n, const double* x, const double* upstream, double c,
                      double* out) {
  kernel_of(function)(n, x, upstream, c, out);
}

void evaluate_floats(UnaryOp function, Index n, const float* x, const float* upstream, double c,
                     float* out) {
  Batch values;
  Batch gradient;
  for (Index start = 0; start < n; start += batch_size) {
    const Index count = std::min(batch_size, n - start);
    std::copy_n(x + start, count, values + 0);
    if (upstream != nullptr) {
      std::copy_n(upstream + start, count, gradient + 0);
    }
    kernel_of(function)(count, values, upstream != nullptr ? gradient + 0 : nullptr, c, values);
    std::copy_n(values + 0, count, out + start);
  }
}

}  // namespace relent::detail::HWY_NAMESPACE::inline tensor
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline tensor {

HWY_EXPORT(evaluate_doubles);
HWY_EXPORT(evaluate_floats);

namespace {

/// The values, or if `upstream` is defined the gradient.
Tensor evaluated(UnaryOp function, const Tensor& x, const Tensor& upstream, double c) {
  Tensor out = uninitialised_like(x);
  with_dtype(x.dtype(), [&]<class T>(T) {
    parallel_for_chunks(x.size(), [&](Index start, Index n) {
      const T* from = elements<T>(x) + start;
      const T* g = upstream.defined() ? elements<T>(upstream) + start : nullptr;
      if constexpr (std::is_same_v<T, float>) {
        HWY_DYNAMIC_DISPATCH(evaluate_floats)(function, n, from, g, c, writable<T>(out) + start);
      } else {
        HWY_DYNAMIC_DISPATCH(evaluate_doubles)(function, n, from, g, c, writable<T>(out) + start);
      }
    });
  });
  return out;
}

}  // namespace

Tensor unary_op(UnaryOp function, const Tensor& x, double c) {
  return with_gradient(evaluated(function, x, {}, c), x,
                       [=](const Tensor& g) { return evaluated(function, x, g, c); });
}

}  // namespace relent::detail::inline tensor
#endif
