// The error of each vector kernel in ulps, against long double, on every instruction set.
#include <doctest/doctest.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <random>
#include <vector>

#include "support/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "math/kernels_test.cpp"
#include <hwy/foreach_target.h>

#include "math/normal-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE {

std::vector<double> apply_kernel(const std::string& name, const std::vector<double>& x) {
  std::vector<double> y(x.size());
#define RELENT_KERNEL(label, expression)                                            \
  if (name == (label)) {                                                            \
    transform(                                                                      \
        std::ssize(x), [](V v, Out out) HWY_ATTR { out = (expression); }, x.data(), \
        into(y.data()));                                                            \
  }
  RELENT_KERNEL("log", log(v))
  RELENT_KERNEL("log1p", log1p(v))
  RELENT_KERNEL("log1pmx", log1pmx(v))
  RELENT_KERNEL("exp", exp(v))
  RELENT_KERNEL("expm1", expm1(v))
  RELENT_KERNEL("expm1mx", expm1mx(v))
  RELENT_KERNEL("softplus", softplus(v))
  RELENT_KERNEL("sin_pi", sin_cos_pi(v).sin)
  RELENT_KERNEL("cos_pi", sin_cos_pi(v).cos)
  RELENT_KERNEL("erfcx", erfcx(v))
  RELENT_KERNEL("erfc", erfc(v))
  RELENT_KERNEL("normal_cdf", normal_cdf(v))
  RELENT_KERNEL("normal_quantile", normal_quantile(v))
#undef RELENT_KERNEL
  return y;
}

}  // namespace relent::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail {
namespace {

HWY_EXPORT(apply_kernel);

using Wide = long double;
constexpr Wide wide_pi = std::numbers::pi_v<Wide>;

/// Special values, random bit patterns, and points where the kernels change method.
std::vector<double> arguments(double lowest, double highest) {
  std::vector<double> all{
      0,     infinity, 1,   0.5,   2,   5e-324,      smallest_normal, largest_double, 708,
      709.7, 709.8,    745, 745.2, 746, 1 - 0x1p-53, 1 + 0x1p-52,     1e300};
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> unit;
  for (int i = 0; i < 6000; ++i) {
    all.push_back(std::bit_cast<double>(random() >> 1));
    for (const double reach : {1.0, 3.0, 40.0, 760.0}) {
      all.push_back(reach * unit(random));
    }
    all.push_back(std::exp(-50 * unit(random)));
    all.push_back(1 - std::exp(-37 * unit(random)));
  }
  std::vector<double> kept{not_a_number};
  for (const double x : all) {
    for (const double signed_x : {x, -x}) {
      if (signed_x >= lowest && signed_x <= highest) {
        kept.push_back(signed_x);
      }
    }
  }
  return kept;
}

double ulps(double got, Wide truth) {
  const auto rounded = static_cast<double>(truth);
  if (!std::isfinite(rounded) || !std::isfinite(got)) {
    return got == rounded || (std::isnan(got) && std::isnan(rounded)) ? 0 : infinity;
  }
  const int exponent = std::ilogb(std::max(std::abs(rounded), smallest_normal));
  return static_cast<double>(std::ldexp(std::abs(got - truth), 52 - exponent));
}

void check_kernel(const std::string& name, double bound, Wide (*reference)(Wide),
                  double lowest = -infinity, double highest = infinity) {
  const std::vector<double> x = arguments(lowest, highest);
  const std::vector<Wide> truth = [&] {
    std::vector<Wide> values(x.begin(), x.end());
    std::transform(values.begin(), values.end(), values.begin(), reference);
    return values;
  }();
  test::for_each_target([&] {
    const std::vector<double> y = HWY_DYNAMIC_DISPATCH(apply_kernel)(name, x);
    std::size_t worst = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
      worst = ulps(y[i], truth[i]) > ulps(y[worst], truth[worst]) ? i : worst;
    }
    INFO(name, " at ", x[worst], " gives ", y[worst]);
    CHECK(ulps(y[worst], truth[worst]) <= bound);

    int changed_by_neighbours = 0;
    for (std::size_t i = 1; i < x.size(); i += 37) {
      const double alone = HWY_DYNAMIC_DISPATCH(apply_kernel)(name, {x[i]})[0];
      changed_by_neighbours += alone != y[i] && !std::isnan(y[i]) ? 1 : 0;
    }
    CHECK(changed_by_neighbours == 0);
  });
}

/// The sum over k >= 2 of the terms, each `ratio(k)` times the one before.
template <class Ratio>
Wide series_from_square(Wide second_term, const Ratio& ratio) {
  Wide sum = 0;
  for (int k = 2; k < 40; second_term *= ratio(++k)) {
    sum += second_term;
  }
  return sum;
}

Wide wide_sin_pi(Wide x) {
  const Wide nearest = std::round(x);
  return std::sin(wide_pi * (x - nearest)) * (std::fmod(nearest, 2) == 0 ? 1 : -1);
}

Wide wide_normal_cdf(Wide z) {
  // The first order makes up for the rounding of z / sqrt 2, which the tail magnifies.
  const Wide root = std::sqrt(0.5L);
  const Wide x = -z * root;
  const Wide lost = std::fma(-z, root, -x) + z * std::fma(root, root, -0.5L) / (2 * root);
  const Wide slope = std::isfinite(x) ? lost * std::exp(-x * x) / std::sqrt(wide_pi) : 0;
  return std::erfc(x) / 2 - slope;
}

Wide wide_normal_quantile(Wide p) {
  if (!(p > 0 && p < 1)) {
    return p == 0 ? -infinity : p == 1 ? infinity : not_a_number;
  }
  const Wide tail = std::min(p, 1 - p);
  Wide z = tail < 0.1 ? -std::sqrt(-2 * std::log(tail)) : 0;
  for (int step = 0; step < 10; ++step) {
    const Wide density = std::exp(-z * z / 2) / std::sqrt(2 * wide_pi);
    const Wide cdf = std::erfc(-z / std::sqrt(2.0L)) / 2;
    z -= tail < 0.1 ? std::log(cdf / tail) * cdf / density
                    : (std::erf(z / std::sqrt(2.0L)) / 2 - (tail - 0.5L)) / density;
  }
  return p < 0.5 ? z : -z;
}

}  // namespace

TEST_CASE("logarithms") {
  check_kernel("log", 1.5, [](Wide x) { return std::log(x); });
  check_kernel("log1p", 2, [](Wide x) { return std::log1p(x); });
  check_kernel("log1pmx", 6, [](Wide x) -> Wide {
    if (std::abs(x) < 0.2) {
      return series_from_square(-x * x / 2, [x](int k) { return -x * (k - 1) / k; });
    }
    return x == infinity ? -x : std::log1p(x) - x;
  });
}

TEST_CASE("exponentials") {
  check_kernel("exp", 1, [](Wide x) { return std::exp(x); });
  check_kernel("expm1", 2.5, [](Wide x) { return std::expm1(x); });
  check_kernel("expm1mx", 8, [](Wide x) -> Wide {
    if (std::abs(x) < 1) {
      return series_from_square(x * x / 2, [x](int k) { return x / k; });
    }
    return x == infinity ? x : std::expm1(x) - x;
  });
  check_kernel("softplus", 3,
               [](Wide x) { return (x > 0 ? x : 0) + std::log1p(std::exp(-std::abs(x))); });
}

TEST_CASE("sine and cosine") {
  check_kernel("sin_pi", 2, wide_sin_pi, -0x1p49, 0x1p49);
  check_kernel(
      "cos_pi", 2, [](Wide x) { return wide_sin_pi(x + 0.5L); }, -0x1p49, 0x1p49);
}

TEST_CASE("error function and normal distribution") {
  check_kernel("erfc", 6, [](Wide x) { return std::erfc(x); });
  check_kernel(
      "erfcx", 4,
      [](Wide x) -> Wide {
        if (x < 20) {
          return std::exp(x * x) * std::erfc(x) * (1 + std::fma(x, x, -(x * x)));
        }
        const auto ratio = [x](int k) { return -(2 * k - 5) / (2 * x * x); };
        return series_from_square(1, ratio) / (x * std::sqrt(wide_pi));
      },
      0);
  check_kernel("normal_cdf", 7, wide_normal_cdf);
  check_kernel("normal_quantile", 8, wide_normal_quantile, -2, 2);
}

}  // namespace relent::detail
#endif
