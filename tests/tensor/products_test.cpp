#include <doctest/doctest.h>

#include <limits>
#include <utility>
#include <vector>

#include "relent/autodiff.hpp"
#include "relent/operations.hpp"
#include "support/checks.hpp"
#include "support/targets.hpp"

namespace relent {
namespace {

using Numbers = std::vector<double>;

Tensor counting(const Shape& shape, DType dtype = DType::float32) {
  Numbers values = zeros(shape).values();
  double next = 0;
  for (double& value : values) {
    value = ++next;
  }
  return Tensor(values, shape, dtype);
}

void check_tensor(const Tensor& tensor, const Shape& shape, const Numbers& values) {
  CHECK(tensor.shape() == shape);
  CHECK(tensor.values() == values);
}

TEST_CASE("matmul follows NumPy for vectors, matrices and stacks") {
  check_tensor(matmul(counting({3}), counting({3})), {}, {14});
  check_tensor(matmul(counting({2, 3}), counting({3})), {2}, {14, 32});
  check_tensor(matmul(counting({2}), counting({2, 3})), {3}, {9, 12, 15});
  check_tensor(matmul(counting({2, 3}), counting({3, 2})), {2, 2}, {22, 28, 49, 64});
  check_tensor(matmul(counting({2}), counting({2, 2, 2})), {2, 2}, {7, 10, 19, 22});
  check_tensor(matmul(counting({2, 2, 2}), counting({2})), {2, 2}, {5, 11, 17, 23});
  check_tensor(matmul(counting({2, 1, 2}), counting({1, 1, 2, 1})), {1, 2, 1, 1}, {5, 11});
  check_tensor(matmul(counting({2, 1, 1, 2}), counting({3, 2, 1})), {2, 3, 1, 1},
               {5, 11, 17, 11, 25, 39});
}

TEST_CASE("linear multiplies by the transposed weight and adds the bias") {
  check_tensor(linear(counting({3}), counting({2, 3})), {2}, {14, 32});
  check_tensor(linear(counting({2, 1, 3}), counting({2, 3}), counting({2})), {2, 1, 2},
               {15, 34, 33, 79});
}

TEST_CASE("products pass the gradient checker") {
  Context context(1);
  const auto drawn = [&](const Shape& shape) {
    return Parameter(randn(shape, context, DType::float64));
  };
  const std::vector<std::pair<Shape, Shape>> pairs{{{3}, {3}},
                                                   {{4, 3}, {3}},
                                                   {{3}, {3, 5}},
                                                   {{7, 17}, {17, 9}},
                                                   {{4, 1}, {1, 3}},
                                                   {{2, 4, 3}, {3, 2}},
                                                   {{4, 3}, {2, 3, 2}},
                                                   {{3}, {2, 3, 4}},
                                                   {{2, 4, 3}, {3}},
                                                   {{2, 4, 3}, {2, 3, 2}},
                                                   {{2, 4, 3}, {1, 1, 3, 2}},
                                                   {{2, 1, 2, 3}, {3, 3, 2}}};
  for (const auto& shapes : pairs) {
    const Parameter a = drawn(shapes.first);
    const Parameter b = drawn(shapes.second);
    CHECK(check_gradients([&] { return matmul(a, b); }, {a, b}).message() == "");
  }
  const Parameter square = drawn({2, 3, 3});
  CHECK(check_gradients([&] { return matmul(square, square); }, {square}).message() == "");
  for (const Shape& shape : {Shape{5}, Shape{7, 5}, Shape{2, 3, 5}}) {
    for (const Index outputs : {1, 9}) {
      const Parameter x = drawn(shape);
      const Parameter weight = drawn({outputs, 5});
      const Parameter bias = drawn({outputs});
      CHECK(check_gradients([&] { return linear(x, weight, bias); }, {x, weight, bias}).message() ==
            "");
      CHECK(
          check_gradients([&] { return linear(x.value().detach(), weight); }, {weight}).message() ==
          "");
    }
  }
}

TEST_CASE("products of empty tensors are empty or sums of nothing") {
  check_tensor(matmul(zeros({2, 0}), zeros({0, 2})), {2, 2}, {0, 0, 0, 0});
  check_tensor(linear(zeros({2, 0}), zeros({2, 0}), counting({2})), {2, 2}, {1, 2, 1, 2});
  const Parameter weight(counting({2, 2}));
  const Parameter bias(counting({2}));
  for (const Tensor& out :
       {matmul(weight, zeros({0, 2, 3})), matmul(zeros({3, 0, 2}), weight),
        matmul(weight, zeros({3, 2, 0})), linear(zeros({0, 2}), weight, bias)}) {
    CHECK(out.size() == 0);
    const Gradients gradients = backward(out, zeros(out.shape()));
    check_tensor(gradients[weight], {2, 2}, {0, 0, 0, 0});
    check_tensor(gradients[bias], {2}, {0, 0});
  }
}

TEST_CASE("products promote mixed dtypes, and gradients keep their own") {
  const Parameter narrow(counting({1, 2}));
  const Tensor wide = full({2}, 0.1, DType::float64);
  CHECK(matmul(narrow, wide).item() == 0.1 + 0.2);
  CHECK(linear(wide, narrow).item() == 0.1 + 0.2);
  CHECK(linear(ones({2}), narrow, full({1}, 0.1, DType::float64)).item() == 3.1);
  check_tensor(backward(matmul(narrow, wide))[narrow], {1, 2}, {0.1F, 0.1F});
}

TEST_CASE("an infinite element reaches only its own results") {
  constexpr double inf = std::numeric_limits<double>::infinity();
  Numbers values(3 * 35, 1);
  values[35] = inf;
  const Tensor x(values, {3, 35});
  test::for_each_target([&] {
    check_tensor(linear(x, ones({1, 35})), {3, 1}, {35, inf, 35});
    check_tensor(linear(ones({3, 35}), x), {3, 3}, {35, inf, 35, 35, inf, 35, 35, inf, 35});
  });
}

TEST_CASE("products refuse mismatched shapes and show both") {
  CHECK_REFUSES(matmul(ones({2, 3}), ones({4, 5})), "(2, 3) and (4, 5)");
  CHECK_REFUSES(matmul(ones({2, 1, 3}), ones({4, 3, 5})), "(2, 1, 3) and (4, 3, 5)");
  CHECK_REFUSES(matmul(ones({}), ones({1})), "() and (1)");
  CHECK_REFUSES(matmul(ones({1}), Tensor()), "undefined");
  CHECK_REFUSES(matmul(ones({1 << 20, 0}), ones({0, 1 << 20})), "limit");
  CHECK_REFUSES(linear(ones({2, 3}), ones({3, 4})), "(2, 3) and (3, 4)");
  CHECK_REFUSES(linear(ones({3}), ones({3})), "(3) and (3)");
  CHECK_REFUSES(linear(ones({}), ones({1, 1})), "() and (1, 1)");
  CHECK_REFUSES(linear(ones({3}), ones({4, 3}), ones({3})), "(4, 3) and (3)");
}

TEST_CASE("products and their gradients have the same bits on any number of threads") {
  const auto results = [](Index threads) {
    set_threads(threads);
    Context context(2);
    std::vector<Numbers> all;
    const auto keep = [&](const auto& product, const Shape& left, const Shape& right) {
      const Parameter a(randn(left, context));
      const Parameter b(randn(right, context));
      const Tensor out = product(a, b);
      const Gradients gradients = backward(out, randn(out.shape(), context));
      all.insert(all.end(), {out.values(), gradients[a].values(), gradients[b].values()});
    };
    const auto unbiased = [](const Tensor& x, const Tensor& weight) { return linear(x, weight); };
    keep(unbiased, {67, 300}, {131, 300});
    keep(unbiased, {1100, 500}, {2, 500});
    keep(matmul, {700, 300}, {300, 9});
    keep(matmul, {5, 3, 40, 50}, {3, 50, 60});
    return all;
  };
  const Index before = get_threads();
  const std::vector<Numbers> expected = results(1);
  CHECK(results(2) == expected);
  CHECK(results(3) == expected);
  set_threads(before);
}

}  // namespace
}  // namespace relent
