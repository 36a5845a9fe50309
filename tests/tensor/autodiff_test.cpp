// Tensors as values, and the graph behind them.
#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <memory>
#include <relent/autodiff.hpp>
#include <relent/operations.hpp>
#include <sstream>
#include <thread>

#include "support/checks.hpp"

namespace relent::test {
namespace {

Parameter vector_parameter(Values values) {
  return Parameter(Tensor(values, {std::ssize(values)}, DType::float64));
}

Tensor cube(const Tensor& x, double factor) {
  return custom_op(x * x * x, {x},
                   [=](const Tensor& upstream) { return std::vector{upstream * factor * x * x}; });
}

TEST_CASE("a tensor checks its shape and says what it holds") {
  const Tensor x({1, 2, 0.1, 4}, {2, 2});
  CHECK(x.data<float>()[2] == 0.1F);
  std::ostringstream text;
  text << x;
  CHECK(text.str() == "Tensor([1, 2, 0.1, 4], shape=(2, 2), dtype=float32)");
  CHECK(linspace(0, 1, 3).values() == std::vector{0.0, 0.5, 1.0});
  CHECK_REFUSES(x.data<double>(), "asked for as float64");
  CHECK_REFUSES(x.item(), "(2, 2)");
  CHECK_REFUSES(Tensor({1, 2, 3}, {2, 2}), "needs 4 values, but there are 3");
  CHECK_REFUSES(zeros({2, -1}), "negative");
  CHECK_REFUSES(zeros({Index{1} << 40, Index{1} << 40}), "past the limit");
  CHECK_REFUSES(Tensor().shape(), "undefined");
}

TEST_CASE("a context gives fresh draws, which a copy or its position repeats") {
  Context context(5);
  const std::vector<double> first = randn({3}, context).values();
  Context resumed(context.seed(), context.position());
  const std::vector<double> second = randn({3}, context).values();
  CHECK(first != second);
  CHECK(randn({3}, resumed).values() == second);
  const Tensor many = randn({100'000}, context);
  CHECK(std::abs(mean(many).item()) < 0.025);
  CHECK(var(many).item() == near(1, 0.035));
  CHECK(mean(rand({100'000}, context)).item() == near(0.5, 0.015));
}

TEST_CASE("backward adds every path, and changes nothing") {
  const Parameter w = vector_parameter({1, 2});
  const Parameter unused = vector_parameter({3});
  const Tensor shared = w + w;
  const Tensor loss = sum(shared * w + shared);
  for (int repeat = 0; repeat < 2; ++repeat) {
    const Gradients gradients = backward(loss);
    CHECK(gradients[w].values() == std::vector{6.0, 10.0});
    CHECK_FALSE(gradients.contains(unused));
    CHECK(gradients[unused].item() == 0);
  }
  const Tensor upstream({1, 3}, {2}, DType::float64);
  CHECK(backward(shared, upstream)[w].values() == std::vector{2.0, 6.0});
  CHECK(upstream.values() == std::vector{1.0, 3.0});
  CHECK_REFUSES(backward(shared), "one element, but its shape is (2)");
}

TEST_CASE("a graph keeps the values that it was computed from") {
  Parameter w = vector_parameter({3});
  const Tensor loss = w * w;
  w.set(Tensor({5}, {1}));
  CHECK(w.value().dtype() == DType::float64);
  CHECK(backward(loss)[w].item() == 6);
  CHECK_REFUSES(w.set(zeros({2})), "must have the shape (1), but it has (2)");
}

TEST_CASE("to has a gradient, in the parameter's dtype") {
  const Parameter w(Tensor({1.5}, {}));
  const Tensor gradient = backward(square(w.value().to(DType::float64)))[w];
  CHECK(gradient.dtype() == DType::float32);
  CHECK(gradient.item() == 3);
}

TEST_CASE("NoGrad and detach cut the graph") {
  const Parameter w = vector_parameter({2});
  {
    const NoGrad no_grad;
    CHECK_REFUSES(backward(w * w), "NoGrad");
  }
  CHECK(backward(w * w.value().detach())[w].item() == 2);
}

TEST_CASE("the checker passes a right custom_op, and names the element of a wrong one") {
  const Parameter w = vector_parameter({0, -2, 0});
  CHECK(check_gradients([&] { return cube(w, 3); }, {w}));
  const GradientCheck wrong = check_gradients([&] { return cube(w, 3.001); }, {w});
  CHECK_FALSE(wrong);
  CHECK(wrong.message().find("element 1 of parameter 0") != std::string::npos);
  CHECK_FALSE(check_gradients([&] { return (w * w).detach(); }, {w}));
  CHECK(w.value().values() == std::vector{0.0, -2.0, 0.0});
  const Tensor misshapen =
      custom_op(sum(w), {w}, [](const Tensor& upstream) { return std::vector{upstream}; });
  CHECK_REFUSES(backward(misshapen), "must have the shape (3), but it has ()");
}

TEST_CASE("thousands of parameters each get their own gradient, which can be replaced") {
  const Parameter early = vector_parameter({0});
  std::vector<Parameter> parameters;
  std::vector<Tensor> terms;
  for (int i = 0; i < 3000; ++i) {
    parameters.push_back(vector_parameter({static_cast<double>(i)}));
    terms.push_back(square(parameters[i]) + parameters[i / 2]);
  }
  Gradients gradients = backward(sum(concatenate(terms)));
  gradients.set(early, Tensor({7}, {1}));
  gradients.set(parameters[0], Tensor({-1}, {1}));
  CHECK(gradients[early].item() == 7);
  CHECK(gradients[parameters[0]].item() == -1);
  for (int i = 1; i < 3000; ++i) {
    REQUIRE(gradients[parameters[i]].item() == 2 * i + (i < 1500 ? 2 : 0));
  }
}

TEST_CASE("a graph outlives the thread that made it, and threads may share it") {
  const Parameter w = vector_parameter({3});
  Tensor shared;
  std::thread([&] {
    thread_local Tensor freed_last;
    shared = freed_last = w * w;
  }).join();
  std::array<double, 3> totals{};
  std::vector<std::jthread> threads;
  threads.reserve(totals.size());
  for (double& total : totals) {
    threads.emplace_back([shared, &w, &total] {
      for (int i = 0; i < 2000; ++i) {
        total += backward(shared * shared.detach() + w)[w].item();
      }
    });
  }
  shared = {};
  threads.clear();
  CHECK(totals == std::array{110'000.0, 110'000.0, 110'000.0});
}

TEST_CASE("a graph of a million nodes is differentiated and freed") {
  const Parameter w = vector_parameter({1});
  const auto token = std::make_shared<int>();
  {
    Tensor x = custom_op(w, {w}, [token](const Tensor& upstream) { return std::vector{upstream}; });
    for (int i = 0; i < 500'000; ++i) {
      x = x * w + 0.0;
    }
    CHECK(backward(x)[w].item() == 500'001);
    CHECK(token.use_count() == 2);
  }
  CHECK(token.use_count() == 1);
}

}  // namespace
}  // namespace relent::test
