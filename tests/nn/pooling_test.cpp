#include "relent/nn/pooling.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <sstream>
#include <vector>

#include "relent/operations.hpp"
#include "support/checks.hpp"
#include "support/targets.hpp"

namespace relent::test {
namespace {

using nn::Extents;
constexpr double inf = std::numeric_limits<double>::infinity();

Tensor run(const nn::Module& layer, const Tensor& x) {
  Context context(0);
  return layer(x, context);
}

/// The offsets in x that an element of the output depends on, found by trying every one of its
/// plane.
std::vector<Index> window_of(const nn::Pooling& layer, const Shape& in, const Shape& out,
                             Index element) {
  const Index axes = std::ssize(layer.kernel_size());
  Index inputs = 1;
  Index outputs = 1;
  for (Index back = 1; back <= axes; ++back) {
    inputs *= in.end()[-back];
    outputs *= out.end()[-back];
  }
  std::vector<Index> offsets;
  for (Index candidate = 0; candidate < inputs; ++candidate) {
    bool is_inside = true;
    for (Index back = 1, i = candidate, o = element; back <= axes && is_inside; ++back) {
      const Index k = axes - back;
      const Index tap =
          i % in.end()[-back] + layer.padding()[k] - o % out.end()[-back] * layer.stride()[k];
      is_inside = 0 <= tap && tap < layer.kernel_size()[k];
      i /= in.end()[-back];
      o /= out.end()[-back];
    }
    if (is_inside) {
      offsets.push_back(element / outputs * inputs + candidate);
    }
  }
  return offsets;
}

bool agree(const Tensor& got, const std::vector<double>& right) {
  const double tolerance = got.dtype() == DType::float32 ? 1e-5 : 1e-14;
  return std::ranges::equal(got.values(), right, [&](double a, double b) {
    return a == b || std::abs(a - b) < tolerance || (std::isnan(a) && std::isnan(b));
  });
}

/// Few distinct values, so that there are ties, with some NaN and -inf among them.
std::vector<double> awkward_values(const Shape& shape, Context& context) {
  std::vector<double> values = rand(shape, context).values();
  for (double& u : values) {
    u = u < 0.04 ? std::nan("") : u < 0.08 ? -inf : std::floor(6 * u) - 4;
  }
  return values;
}

void check_against_definition(const nn::Pooling& layer, const Shape& in, const Shape& out) {
  INFO(layer.class_name(), " ", layer.extra_repr(), " on width ", in.back());
  Context context(1);
  const std::vector<double> x = awkward_values(in, context);
  const Tensor upstream = randn(out, context);
  double volume = 1;
  for (const Index size : layer.kernel_size()) {
    volume *= static_cast<double>(size);
  }
  std::vector<double> values(upstream.size());
  std::vector<double> gradient(x.size());
  for (Index element = 0; element < upstream.size(); ++element) {
    std::vector<Index> window = window_of(layer, in, out, element);
    if (layer.class_name().starts_with("Max")) {
      Index best = window.front();
      for (const Index i : window) {
        best = x[i] > x[best] || std::isnan(x[i]) ? i : best;
      }
      window = {best};
      volume = 1;
    }
    for (const Index i : window) {
      values[element] += x[i] / volume;
      gradient[i] += upstream.data<float>()[element] / volume;
    }
  }
  for (const DType dtype : {DType::float32, DType::float64}) {
    const Parameter input(Tensor(x, in, dtype));
    for_each_target([&] {
      const Tensor output = run(layer, input);
      REQUIRE(output.shape() == out);
      CHECK(output.dtype() == dtype);
      CHECK(agree(output, values));
      CHECK(agree(backward(output, upstream)[input], gradient));
    });
  }
}

template <template <Index> class Pool>
void check_every_geometry() {
  check_against_definition(Pool<1>(2), {3, 9}, {3, 4});
  check_against_definition(Pool<1>(4, 1, 2), {2, 3, 1}, {2, 3, 2});
  check_against_definition(Pool<1>(2, 5, 1), {2, 3, 12}, {2, 3, 3});
  check_against_definition(Pool<2>(3, 2, 1), {2, 2, 7, 8}, {2, 2, 4, 4});
  check_against_definition(Pool<2>(2, 2, 1), {2, 6, 5}, {2, 4, 3});
  check_against_definition(Pool<2>(2, 1), {2, 4, 5}, {2, 3, 4});
  check_against_definition(Pool<2>({2, 3}, {1, 2}, {0, 1}), {3, 5, 6}, {3, 4, 3});
  check_against_definition(Pool<2>(2), {0, 3, 4, 4}, {0, 3, 2, 2});
  check_against_definition(Pool<3>(2), {2, 2, 4, 5, 4}, {2, 2, 2, 2, 2});
  check_against_definition(Pool<3>({3, 1, 2}, {2, 3, 1}, {1, 0, 1}), {2, 4, 5, 3}, {2, 2, 2, 4});
  check_against_definition(Pool<2>(3, 1, 1), {3, 7, 5, 19}, {3, 7, 5, 19});
  // Tiles of 2 by 2, at every width of vector, with and without a remainder.
  for (const Index width : {2, 3, 4, 7, 8, 14, 16, 28, 32, 33, 70}) {
    check_against_definition(Pool<2>(2), {2, 2, 4, width}, {2, 2, 2, width / 2});
  }
  check_against_definition(Pool<3>(Extents{1, 2, 2}), {2, 3, 5, 10}, {2, 3, 2, 5});
}

TEST_CASE("pooling and its gradient follow the definition, with ties, NaN and -inf") {
  check_every_geometry<nn::MaxPool>();
  check_every_geometry<nn::AvgPool>();
}

TEST_CASE("padding is no part of a maximum, and counts as zeros in a mean") {
  const Tensor x(std::vector{-3.0, -6.0, -9.0}, {1, 3});
  CHECK(run(nn::MaxPool1d(3, 1, 1), x).values() == std::vector{-3.0, -3.0, -6.0});
  CHECK(run(nn::AvgPool1d(3, 1, 1), x).values() == std::vector{-3.0, -6.0, -5.0});
}

TEST_CASE("pooling and Flatten pass the gradient check") {
  nn::Sequential net;
  net.add<nn::MaxPool3d>(2, 1, 1);
  net.add<nn::AvgPool3d>(Extents{3, 2, 2}, 1, 1);
  net.add<nn::MaxPool2d>(2);
  net.add<nn::AvgPool2d>(2);
  net.add<nn::Flatten>(-2);
  net.add<nn::MaxPool1d>(2, 1);
  Context context(2);
  const Parameter x(randn({2, 2, 6, 7}, context, DType::float64));
  const GradientCheck check = check_gradients([&] { return run(net, x); }, {x});
  CHECK_MESSAGE(check, check.message());
}

TEST_CASE("a batch that threads share is pooled as its examples are alone") {
  Context context(3);
  const Parameter x(randn({9, 11, 28, 27}, context));
  const Index before = get_threads();
  set_threads(3);
  for (const Index kernel : {2, 3}) {
    const nn::MaxPool2d layer(kernel, 2);
    std::vector<Tensor> examples(9);
    for (Index i = 0; i < 9; ++i) {
      examples[i] = run(layer, slice(x, 0, i, i + 1));
    }
    const Tensor apart = concatenate(examples);
    const Tensor together = run(layer, x);
    CHECK(together.values() == apart.values());
    CHECK(backward(together, apart)[x].values() == backward(apart, apart)[x].values());
  }
  set_threads(before);
}

TEST_CASE("pooling refuses bad sizes and inputs") {
  CHECK_REFUSES(nn::MaxPool2d(0), "MaxPool2d: kernel_size");
  CHECK_REFUSES(nn::AvgPool1d(2, 0), "AvgPool1d: stride");
  CHECK_REFUSES(nn::MaxPool3d(2, 2, -1), "padding");
  CHECK_REFUSES(nn::MaxPool2d(3, 1, {1, 2}), "at most half of the kernel_size, 3");
  CHECK_REFUSES(nn::AvgPool3d(Extents{2, 2}), "number of sizes");
  CHECK_REFUSES(nn::MaxPool<4>(2), "spatial axes");
  CHECK_REFUSES(run(nn::MaxPool2d(2), zeros({4, 4})), "3 axes, or 4");
  CHECK_REFUSES(run(nn::MaxPool1d(2), zeros({1, 1, 4, 4})), "(1, 1, 4, 4)");
  CHECK_REFUSES(run(nn::AvgPool2d(3), zeros({1, 4, 2})), "does not fit");
  CHECK_REFUSES(run(nn::MaxPool1d(2, 2, 1), zeros({1, 0})), "empty");
}

TEST_CASE("Flatten merges a range of axes") {
  const Tensor x = reshape(linspace(0, 1, 120), {2, 3, 4, 5});
  CHECK(run(nn::Flatten(), x).shape() == Shape{2, 60});
  CHECK(run(nn::Flatten(), x).values() == x.values());
  CHECK(run(nn::Flatten(0, -3), x).shape() == Shape{6, 4, 5});
  CHECK(run(nn::Flatten(2, 2), x).shape() == x.shape());
  CHECK(run(nn::Flatten(), zeros({0, 3, 4})).shape() == Shape{0, 12});
  CHECK(run(nn::Flatten(0), zeros({})).shape() == Shape{1});
  CHECK_REFUSES(run(nn::Flatten(), zeros({3})), "axis 1 is out of range");
  CHECK_REFUSES(run(nn::Flatten(-1, 1), x), "comes after");
}

TEST_CASE("pooling layers and Flatten print what differs from the defaults") {
  std::ostringstream text;
  text << nn::MaxPool2d(2) << nn::AvgPool2d({3, 2}, 1, {1, 0}) << nn::Flatten()
       << nn::Flatten(0, 2);
  CHECK(text.str() ==
        "MaxPool2d(kernel_size=(2, 2))"
        "AvgPool2d(kernel_size=(3, 2), stride=(1, 1), padding=(1, 0))"
        "Flatten()"
        "Flatten(start_axis=0, end_axis=2)");
}

}  // namespace
}  // namespace relent::test
