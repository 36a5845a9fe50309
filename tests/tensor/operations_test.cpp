#include <algorithm>
#include <cmath>
#include <functional>
#include <relent/autodiff.hpp>
#include <relent/operations.hpp>
#include <vector>

#include "math/constants.hpp"
#include "support/checks.hpp"
#include "support/targets.hpp"

namespace relent::test {
namespace {

constexpr DType f32 = DType::float32;
constexpr DType f64 = DType::float64;
constexpr double inf = detail::infinity;
constexpr double nan = detail::not_a_number;

using Function = Tensor (*)(const Tensor&);
using Pairwise = Tensor (*)(const Tensor&, const Tensor&);

Tensor list(Values values, DType dtype = f64) {
  return Tensor(values, {std::ssize(values)}, dtype);
}

Tensor counting(const Shape& shape) {
  const Index size = zeros(shape).size();
  std::vector<double> values(size);
  std::generate(values.begin(), values.end(), [next = 0.0]() mutable { return next++; });
  return Tensor(values, shape, f64);
}

void expect(const Tensor& found, const Shape& shape, Values wanted) {
  INFO(found);
  REQUIRE(found.shape() == shape);
  const std::vector<double> values = found.values();
  REQUIRE(values.size() == wanted.size());
  const double tolerance = found.dtype() == f32 ? 2e-7 : 4e-15;
  for (std::size_t i = 0; i < values.size(); ++i) {
    INFO("element ", i, " should be ", wanted[i]);
    CHECK((values[i] == wanted[i] || (std::isnan(values[i]) && std::isnan(wanted[i])) ||
           std::abs(values[i] / wanted[i] - 1) < tolerance));
  }
}

void expect(const Tensor& found, Values wanted) { expect(found, {std::ssize(wanted)}, wanted); }

Tensor gradient_of(Function function, const Tensor& at) {
  const Parameter x(at);
  return backward(sum(function(x)))[x];
}

#define OF(expression) +[](const Tensor& x) -> Tensor { return expression; }

/// Each takes a tensor of three axes.
const std::vector<Function>& functions() {
  static const std::vector<Function> all{OF(-x),
                                         OF(x + 0.1),
                                         OF(x - 2),
                                         OF(x * 0.3),
                                         OF(x / 3),
                                         OF(2 + x),
                                         OF(0.1 - x),
                                         OF(3 * x),
                                         OF(0.7 / x),
                                         OF(x * x),
                                         OF(x / (x * x + 1) - x),
                                         OF(clip(x, -0.5, 0.6)),
                                         OF(power(x, 3)),
                                         OF(power(abs(x), -1.5)),
                                         OF(power(x, 0)),
                                         OF(square(x)),
                                         OF(sqrt(abs(x))),
                                         OF(exp(x)),
                                         OF(expm1(x)),
                                         OF(log(abs(x))),
                                         OF(log1p(abs(x))),
                                         OF(sin(4 * x)),
                                         OF(cos(4 * x)),
                                         OF(tanh(x)),
                                         OF(relu(x)),
                                         OF(leaky_relu(x, 0.2)),
                                         OF(elu(x, 1.5)),
                                         OF(gelu(x)),
                                         OF(silu(x)),
                                         OF(sigmoid(x)),
                                         OF(softplus(x)),
                                         OF(softmax(x)),
                                         OF(softmax(x, 0)),
                                         OF(log_softmax(x, 1)),
                                         OF(logsumexp(x)),
                                         OF(logsumexp(x, {0, 2})),
                                         OF(sum(x)),
                                         OF(sum(x, 1)),
                                         OF(x - mean(x, {0, -1}, true)),
                                         OF(var(x, {0, 1})),
                                         OF(max(x, 1)),
                                         OF(min(x, {1, 2}, true)),
                                         OF(reshape(x, {-1})),
                                         OF(squeeze(expand_dims(x, 1), 1)),
                                         OF(transpose(x)),
                                         OF(transpose(x, {1, -1, 0})),
                                         OF(broadcast_to(sum(x, 1, true), x.shape())),
                                         OF(slice(x, 0, 1)),
                                         OF(slice(x, 2, -3, 99, 2)),
                                         OF(take(x, {2, 0, -1, 2}, 1)),
                                         OF(concatenate({x, slice(x, 1, 1), x}, 1)),
                                         OF(stack({x, exp(x)}, -1))};
  return all;
}

TEST_CASE("arithmetic broadcasts as NumPy's does") {
  for_each_target([] {
    const Tensor x = counting({2, 3});
    expect(x + list({10, 20, 30}), {2, 3}, {10, 21, 32, 13, 24, 35});
    expect(counting({2, 1}) - counting({3}), {2, 3}, {0, -1, -2, 1, 0, -1});
    expect(counting({2, 1, 2}) * counting({2, 1}), {2, 2, 2}, {0, 0, 0, 1, 0, 0, 2, 3});
    expect(full({}, 6, f64) / x, {2, 3}, {inf, 6, 3, 2, 1.5, 1.2});
    expect(1 - x / 2, {2, 3}, {1, 0.5, 0, -0.5, -1, -1.5});
    expect(zeros({0, 1}) + ones({3}), {0, 3}, {});
    expect(maximum(list({1, nan, 3}), list({nan, 0, 4})), {nan, nan, 4});
    expect(minimum(list({1, nan, 3}), list({nan, 0, 4})), {nan, nan, 3});
    expect(clip(list({-inf, 0.5, 7, nan}), 0, 1), {0, 0.5, 1, nan});
    expect(relu(list({-1, 2, nan})), {0, 2, nan});
    expect(sum(counting({3, 37}) * counting({37}), 1), {16206, 40848, 65490});
  });
}

TEST_CASE("dtypes promote, and a plain number keeps its value") {
  const Parameter narrow(list({1, 2}, f32));
  const Parameter wide(list({0.1, 0.2}));
  const Tensor product = narrow.value() * wide.value();
  CHECK(product.dtype() == f64);
  const Gradients gradients = backward(sum(product));
  CHECK(gradients[narrow].dtype() == f32);
  expect(gradients[narrow], {0.1, 0.2});
  expect(gradients[wide], {1, 2});
  CHECK(concatenate({narrow, wide}).dtype() == f64);
  expect(concatenate({narrow, wide}), {1, 2, 0.1, 0.2});
  expect(1e-50 * list({1e30}, f32), {1e-20});
  expect(list({1e30}, f32) / 1e50, {1e-20});
  expect(1e50 / list({1e30}, f32), {1e20});
  expect(gradient_of(OF(1e50 / x), list({1e30}, f32)), {-1e-10});
}

TEST_CASE("functions of one element agree with the standard library") {
  struct Case {
    Function function;
    double (*wanted)(double);
  };
#define SAME(name)                                     \
  Case {                                               \
    OF(name(x)), [](double x) { return std::name(x); } \
  }
  const std::vector<Case> cases{
      SAME(abs),
      SAME(sqrt),
      SAME(exp),
      SAME(expm1),
      SAME(log),
      SAME(log1p),
      SAME(sin),
      SAME(cos),
      SAME(tanh),
      {OF(power(x, -3)), [](double x) { return std::pow(x, -3); }},
      {OF(square(x)), [](double x) { return x * x; }},
      {OF(leaky_relu(x)), [](double x) { return x < 0 ? x / 100 : x; }},
      {OF(elu(x, 2)), [](double x) { return x < 0 ? 2 * std::expm1(x) : x; }},
      {OF(sigmoid(x)), [](double x) { return 1 / (1 + std::exp(-x)); }}};
  std::vector<double> points = linspace(-20, 20, 37, f64).values();
  points.insert(points.end(), {1e-310, -1e-20, detail::pi, -detail::pi / 2, 355, 999'999.5,
                               100'000 * detail::pi, 1e22, inf, -inf, nan});
  for_each_target([&] {
    for (const Case& row : cases) {
      std::vector<double> wanted(points.size());
      std::transform(points.begin(), points.end(), wanted.begin(), row.wanted);
      expect(row.function(list(points)), wanted);
    }
    expect(gelu(list({-1, 2, nan})), {-0.15865525393145705, 1.9544997361036416, nan});
    expect(silu(list({-1, 2, nan})), {-0.2689414213699951, 1.7615941559557649, nan});
    expect(softplus(list({0, -50, nan})), {detail::log_two, 1.9287498479639178e-22, nan});
  });
}

TEST_CASE("values and gradients are right at extreme inputs") {
  for (const DType dtype : {f32, f64}) {
    const Tensor far = list({-inf, -800, 800}, dtype);
    for (const Function ramp : {OF(softplus(x)), OF(silu(x)), OF(gelu(x)), OF(relu(x))}) {
      expect(ramp(far), {0, 0, 800});
      expect(gradient_of(ramp, far), {0, 0, 1});
      expect(gradient_of(ramp, list({inf}, dtype)), {1});
    }
    expect(sigmoid(far), {0, 0, 1});
    expect(gradient_of(OF(sigmoid(x)), far), {0, 0, 0});
    expect(gradient_of(OF(sigmoid(x)), list({50}, dtype)), {1.9287498479639178e-22});
    expect(gradient_of(OF(tanh(x)), list({25, -800}, dtype)), {4 * 1.9287498479639178e-22, 0});
    expect(softmax(far), {0, 0, 1});
    expect(log_softmax(far), {-inf, -1600, 0});
    expect(gradient_of(OF(slice(log_softmax(x), 0, 1, 2)), far), {0, 1, -1});
    expect(log_softmax(list({0, -50}, dtype)), {-1.9287498479639178e-22, -50});
    expect(logsumexp(far), {}, {800});
    expect(gradient_of(OF(logsumexp(x)), far), {0, 0, 1});
    expect(logsumexp(list({-800, -800}, dtype)), {}, {detail::log_two - 800});
    expect(logsumexp(Tensor({-inf, -inf, inf, 1, nan, 1}, {3, 2}, dtype), 1), {-inf, inf, nan});
    expect(gradient_of(OF(logsumexp(x)), list({-inf, -inf}, dtype)), {0.5, 0.5});
    expect(gradient_of(OF(slice(log(x), 0, 1)), list({0, 2}, dtype)), {0, 0.5});
    expect(gradient_of(OF(slice(1 / x, 0, 1)), list({0, 2}, dtype)), {0, -0.25});
    expect(gradient_of(OF(slice(x / x, 0, 1)), list({0, 2}, dtype)), {0, 0});
    expect(gradient_of(OF(sqrt(relu(x))), list({-1, 4}, dtype)), {0, 0.25});
  }
}

TEST_CASE("reductions") {
  for_each_target([] {
    const Tensor x = counting({2, 3, 2});
    expect(sum(x), {}, {66});
    expect(sum(x, 1), {2, 2}, {6, 9, 24, 27});
    expect(sum(x, {0, -1}, true), {1, 3, 1}, {14, 22, 30});
    expect(sum(counting({2}), std::vector<Index>{}), {0, 1});
    expect(mean(x, {0, 1}), {5, 6});
    expect(var(x, {1, 2}), {35.0 / 12, 35.0 / 12});
    expect(max(x, {0, 2}), {7, 9, 11});
    expect(min(x, 0), {3, 2}, {0, 1, 2, 3, 4, 5});
    expect(max(concatenate({list({nan}), counting({99})})), {}, {nan});
    expect(argmax(Tensor({1, 5, 5, 2, nan, 9}, {2, 3})), {1, 1});
    expect(argmax(Tensor({1, 5, 5, 2, 0, 9}, {2, 3}), 0), {1, 0, 1});
    expect(sum(zeros({0, 2}), 0), {0, 0});
    expect(sum(zeros({0, 2}), 1), {0}, {});
    expect(mean(zeros({0})), {}, {nan});
    expect(logsumexp(zeros({0})), {}, {-inf});
    expect(sum(full({}, 3)), {}, {3});
    expect(sum(list({1e8, 1, -1e8}, f32)), {}, {1});
    expect(var(list({1e7, 1e7 + 1}, f32)), {}, {0.25});
  });
  expect(gradient_of(OF(max(x)), list({3, 1, 3})), {0.5, 0, 0.5});
  expect(gradient_of(OF(maximum(x, ones({}))), list({0, 1, 2})), {0, 0.5, 1});
}

TEST_CASE("reductions that span several tiles") {
  expect(mean(counting({100'001})), {}, {50'000});
  const Tensor x = counting({2, 70, 600});
  CHECK(mean(x, 1).values() == (slice(x, 1, 0, 1) + 34.5 * 600).values());
  CHECK(max(x, 1).values() == slice(x, 1, -1).values());
  CHECK(min(x, {0, 2}).values() == (counting({70}) * 600).values());
}

TEST_CASE("shapes") {
  const Tensor x = counting({2, 3});
  expect(reshape(x, {3, -1}), {3, 2}, {0, 1, 2, 3, 4, 5});
  CHECK(expand_dims(x, -1).shape() == Shape{2, 3, 1});
  CHECK(squeeze(zeros({2, 1}), 1).shape() == Shape{2});
  expect(broadcast_to(counting({2, 1}), {2, 2, 2}), {2, 2, 2}, {0, 0, 1, 1, 0, 0, 1, 1});
  expect(transpose(x), {3, 2}, {0, 3, 1, 4, 2, 5});
  expect(transpose(counting({2, 2, 2}), {1, 2, 0}), {2, 2, 2}, {0, 4, 1, 5, 2, 6, 3, 7});
  expect(slice(x, 1, 0, 3, 2), {2, 2}, {0, 2, 3, 5});
  expect(slice(x, 0, -1), {1, 3}, {3, 4, 5});
  expect(slice(x, 1, -9, 9, std::numeric_limits<Index>::max()), {2, 1}, {0, 3});
  expect(slice(x, 1, 2, 1), {2, 0}, {});
  expect(take(x, {-1, 0, 0}, 1), {2, 3}, {2, 0, 0, 5, 3, 3});
  expect(concatenate({x, zeros({2, 0}), counting({2, 1})}, 1), {2, 4}, {0, 1, 2, 0, 3, 4, 5, 1});
  expect(stack({list({1, 2}), list({3, 4})}, 1), {2, 2}, {1, 3, 2, 4});
}

TEST_CASE("refusals show the shapes or the axis") {
  const Tensor x = zeros({2, 3});
  CHECK_REFUSES(x * ones({2}), "multiply: the shapes (2, 3) and (2)");
  CHECK_REFUSES(x + Tensor(), "undefined");
  CHECK_REFUSES(broadcast_to(x, {3}), "(2, 3) cannot be broadcast to (3)");
  CHECK_REFUSES(reshape(x, {4, -1}), "(2, 3) cannot become (4, -1)");
  CHECK_REFUSES(reshape(x, {-1, -1}), "(2, 3) cannot become (-1, -1)");
  CHECK_REFUSES(reshape(x, {5}), "(2, 3) cannot become (5)");
  CHECK_REFUSES(sum(x, 2), "sum: axis 2 is out of range for the shape (2, 3)");
  CHECK_REFUSES(mean(x, {1, -1}), "axis -1 is given twice");
  CHECK_REFUSES(max(zeros({0, 2}), 0), "empty in the shape (0, 2)");
  CHECK_REFUSES(argmax(zeros({0})), "empty");
  CHECK_REFUSES(squeeze(x, 0), "axis 0 must have the length 1");
  CHECK_REFUSES(transpose(x, {0, 0}), "the axes (0, 0)");
  CHECK_REFUSES(slice(x, 0, 0, 1, 0), "step must be positive");
  CHECK_REFUSES(take(x, {-3}), "index -3");
  CHECK_REFUSES(concatenate({x, zeros({2, 2})}), "(2, 3) and (2, 2)");
  CHECK_REFUSES(stack({x, zeros({3})}), "(2, 3) and (3)");
  CHECK_REFUSES(stack({}), "no tensors");
  CHECK_REFUSES(clip(x, 2, 1), "2 and 1");
}

TEST_CASE("every operation passes the gradient checker") {
  Context context(1);
  const Parameter x(randn({2, 3, 4}, context, f64));
  for (std::size_t i = 0; i < functions().size(); ++i) {
    CAPTURE(i);
    CHECK(check_gradients([&] { return functions()[i](x); }, {x}).message() == "");
  }
  const std::vector<Pairwise>
      pairwise{operator+, operator-, operator*, operator/, maximum, minimum};
  const std::vector<Shape> shapes{{}, {4}, {3, 1}, {2, 1, 4}, {2, 3, 4}};
  for (const Pairwise function : pairwise) {
    CHECK(check_gradients([&] { return function(x, x); }, {x}).message() == "");
    for (const Shape& left : shapes) {
      for (const Shape& right : shapes) {
        const Parameter a(rand(left, context, f64) + 0.5);
        const Parameter b(rand(right, context, f64) + 0.5);
        CHECK(check_gradients([&] { return function(a, b); }, {a, b}).message() == "");
      }
    }
  }
}

TEST_CASE("every operation keeps float32, and takes empty tensors") {
  Context context(2);
  const Tensor x = randn({2, 3, 37}, context);
  for_each_target([&] {
    for (std::size_t i = 0; i < functions().size(); ++i) {
      CAPTURE(i);
      const Function function = functions()[i];
      CHECK(function(x).dtype() == f32);
      const auto error = [](const Tensor& found, const Tensor& wanted) {
        return max(abs(found - wanted) / (1 + abs(wanted))).item();
      };
      CHECK(error(function(x), function(x.to(f64))) < 1e-5);
      CHECK(error(gradient_of(function, x), gradient_of(function, x.to(f64))) < 1e-5);
      CHECK(gradient_of(function, zeros({0, 3, 4})).shape() == Shape{0, 3, 4});
    }
  });
}

TEST_CASE("threads change no bits") {
  const Index threads = get_threads();
  Context context(3);
  const Tensor x = randn({3, 41, 601}, context, f64);
  for (const Function function : functions()) {
    const auto run = [&](Index count) {
      set_threads(count);
      return std::pair(function(x).values(), gradient_of(function, x).values());
    };
    CHECK((run(1) == run(3)));
  }
  set_threads(threads);
}

}  // namespace
}  // namespace relent::test
