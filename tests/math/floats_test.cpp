// The error of each float kernel in ulps, against double, on every instruction set.
#include <doctest/doctest.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "support/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "math/floats_test.cpp"
#include <hwy/foreach_target.h>

#include "math/floats-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE {

std::vector<float> apply_float_kernel(const std::string& name, std::vector<float> x) {
#define RELENT_KERNEL(label, expression)                                                         \
  if (name == (label)) {                                                                         \
    transform(                                                                                   \
        std::ssize(x), [](F v, VectorOut<float> out) HWY_ATTR { out = (expression); }, x.data(), \
        into(x.data()));                                                                         \
  }
  RELENT_KERNEL("log", log(v))
  RELENT_KERNEL("log1p", log1p(v))
  RELENT_KERNEL("exp", exp(v))
  RELENT_KERNEL("softplus", softplus(v))
  RELENT_KERNEL("sigmoid", softplus_and_sigmoid(v).sigmoid)
#undef RELENT_KERNEL
  return x;
}

}  // namespace relent::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail {
namespace {

HWY_EXPORT(apply_float_kernel);

/// Special values, points where the kernels change method, and random ones of every size.
std::vector<float> float_arguments() {
  std::vector<float> all;
  const auto add = [&](double x) {
    all.insert(all.end(), {static_cast<float>(x), static_cast<float>(-x)});
  };
  for (const double x : {0.0, infinity, not_a_number, 1.0, 0x1p-149, 0x1p-126, 0x1.fffffep127, 87.0,
                         88.72, 88.73, 103.9, 104.0, 800.0, 1 - 0x1p-24, 1 + 0x1p-23, 1e30}) {
    add(x);
  }
  std::mt19937 random(1);
  std::uniform_real_distribution<double> unit;
  for (int i = 0; i < 8000; ++i) {
    add(std::bit_cast<float>(static_cast<std::uint32_t>(random())));
    for (const double reach : {1.0, 3.0, 20.0, 110.0}) {
      add(reach * unit(random));
    }
    add(1 - std::exp(-17 * unit(random)));
  }
  return all;
}

double float_ulps(float got, double truth) {
  const auto rounded = static_cast<float>(truth);
  if (!std::isfinite(rounded) || !std::isfinite(got)) {
    return got == rounded || (std::isnan(got) && std::isnan(rounded)) ? 0 : infinity;
  }
  const int exponent = std::ilogb(std::max(std::abs(rounded), 0x1p-126F));
  return std::ldexp(std::abs(got - truth), 23 - exponent);
}

void check_float_kernel(const std::string& name, double bound, double (*reference)(double)) {
  const std::vector<float> x = float_arguments();
  test::for_each_target([&] {
    const std::vector<float> y = HWY_DYNAMIC_DISPATCH(apply_float_kernel)(name, x);
    double worst = 0;
    float worst_at = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
      if (const double error = float_ulps(y[i], reference(x[i])); error > worst) {
        worst = error;
        worst_at = x[i];
      }
    }
    INFO(name, " at ", worst_at);
    CHECK(worst <= bound);

    int changed_by_neighbours = 0;
    for (std::size_t i = 0; i < x.size(); i += 37) {
      const float alone = HWY_DYNAMIC_DISPATCH(apply_float_kernel)(name, {x[i]})[0];
      changed_by_neighbours += alone != y[i] && !std::isnan(y[i]) ? 1 : 0;
    }
    CHECK(changed_by_neighbours == 0);
  });
}

TEST_CASE("float kernels keep their bounds over the whole range") {
  check_float_kernel("log", 1.5, [](double x) { return std::log(x); });
  check_float_kernel("log1p", 2, [](double x) { return std::log1p(x); });
  check_float_kernel("exp", 1.5, [](double x) { return std::exp(x); });
  check_float_kernel("softplus", 3, [](double x) { return x > 40 ? x : std::log1p(std::exp(x)); });
  check_float_kernel("sigmoid", 3, [](double x) { return 1 / (1 + std::exp(-x)); });
}

}  // namespace
}  // namespace relent::detail
#endif
