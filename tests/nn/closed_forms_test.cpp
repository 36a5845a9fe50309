#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <relent/functional.hpp>
#include <relent/nn/divergences.hpp>
#include <relent/operations.hpp>
#include <vector>

#include "support/checks.hpp"
#include "support/targets.hpp"

namespace relent::test {
namespace {

using Four = std::vector<Parameter>;

Tensor divergence_of(const Four& x, double alpha, Reduction reduction = Reduction::sum) {
  return alpha == 0 ? gaussian_kullback_leibler_divergence(x[0], x[1], x[2], x[3], reduction)
                    : geometric_jensen_shannon_divergence(x[0], x[1], x[2], x[3], alpha, reduction);
}

/// Between 0.5 and 1.5, which suits means and deviations alike.
Four drawn(const std::vector<Shape>& shapes, DType dtype) {
  Context context(1);
  Four parameters;
  for (const Shape& shape : shapes) {
    parameters.emplace_back(rand(shape, context, dtype) + 0.5);
  }
  return parameters;
}

Four scalars(const std::vector<double>& values, DType dtype) {
  Four parameters;
  for (const double value : values) {
    parameters.emplace_back(full({}, value, dtype));
  }
  return parameters;
}

Four in_doubles(Four parameters) {
  for (Parameter& parameter : parameters) {
    parameter = Parameter(parameter.value().to(DType::float64));
  }
  return parameters;
}

/// The value, and then the gradient in each argument.
std::vector<double> results_of(const Four& x, double alpha, Reduction reduction = Reduction::sum) {
  const Tensor value = divergence_of(x, alpha, reduction);
  const Gradients gradients = backward(value);
  std::vector<double> results{value.item()};
  for (const Parameter& parameter : x) {
    const std::vector<double> gradient = gradients[parameter].values();
    results.insert(results.end(), gradient.begin(), gradient.end());
  }
  return results;
}

}  // namespace

TEST_CASE("closed forms on tensors have gradients in all four arguments") {
  const std::vector<std::vector<Shape>> layouts{{{3, 5}, {3, 5}, {3, 5}, {3, 5}},
                                                {{3, 5}, {3, 5}, {}, {1, 1, 1}},
                                                {{}, {5}, {3, 1}, {2, 1, 5}}};
  for (const std::vector<Shape>& shapes : layouts) {
    Four x = drawn(shapes, DType::float64);
    for (const double alpha : {0.0, 0.3, 1.0}) {
      for (const Reduction reduction : {Reduction::none, Reduction::sum, Reduction::mean}) {
        CHECK(check_gradients([&] { return divergence_of(x, alpha, reduction); }, x).message() ==
              "");
      }
    }
    const Four twice{x[0], x[1], x[1], x[0]};
    CHECK(check_gradients([&] { return divergence_of(twice, 0.3); }, {x[0], x[1]}).message() == "");
  }
}

TEST_CASE("closed forms on tensors broadcast and reduce as those on arrays do") {
  const Four x = drawn({{2, 700}, {700}, {2, 1}, {}}, DType::float64);
  const auto flat = [&](int k) { return broadcast_to(x[k], {2, 700}).values(); };
  const Tensor each = divergence_of(x, 0.3, Reduction::none);
  CHECK(each.shape() == Shape{2, 700});
  CHECK(std::ranges::equal(
      each.values(),
      geometric_jensen_shannon_divergence(flat(0), flat(1), flat(2), flat(3), 0.3, Reduction::none)
          .values()));
  CHECK(divergence_of(x, 0.3).item() == near(sum(each).item(), 1e-14));
  CHECK(divergence_of(x, 0.3, Reduction::mean).item() == near(mean(each).item(), 1e-14));

  Four mixed = drawn({{3}, {3}, {}, {}}, DType::float32);
  CHECK(divergence_of(mixed, 0).dtype() == DType::float32);
  mixed[3] = x[3];
  CHECK(divergence_of(mixed, 0).item() == divergence_of(in_doubles(mixed), 0).item());
  CHECK(backward(divergence_of(mixed, 0))[mixed[0]].dtype() == DType::float32);

  CHECK(results_of(drawn({{0, 3}, {3}, {}, {}}, DType::float32), 0) == std::vector<double>(6, 0));
}

TEST_CASE("closed forms in float32 keep their digits, near and far") {
  const std::vector<std::vector<double>> cases{
      {0.3, 0.7, -1, 2}, {1, 0.25, 1, 0.2500001},  {1, 3.001, 1, 3},        {2, 5, 2.000001, 5},
      {0, 1e-3, 1, 1e3}, {1e-20, 1e-20, 0, 3e-20}, {3e30, 1e30, 0, 1.1e30}, {1, 1e-9, 1, 1}};
  for_each_target([&] {
    for (const std::vector<double>& values : cases) {
      for (const double alpha : {0.0, 1e-9, 0.3, 1.0}) {
        const Four x = scalars(values, DType::float32);
        const std::vector<double> got = results_of(x, alpha);
        const std::vector<double> wanted = results_of(in_doubles(x), alpha);
        for (std::size_t i = 0; i < got.size(); ++i) {
          INFO("sigma ", values[1], ", alpha ", alpha, ", result ", i);
          CHECK(std::abs(got[i] - wanted[i]) <= 3e-6 * std::abs(wanted[i]));
        }
      }
    }
  });
}

TEST_CASE("a closed form's gradients scale with the upstream, even from past a float's range") {
  for (const double sigma : {0.5, 1e-25}) {
    const Four x = scalars({1, sigma, 0, sigma}, DType::float32);
    const Tensor value = divergence_of(x, 0);
    for (const double factor : {1e-30, -2e-20}) {
      CHECK(backward(value, full({}, factor))[x[0]].item() == near(factor / (sigma * sigma), 1e-6));
    }
  }
}

TEST_CASE("a closed form's sum over many pairs keeps the digits of its terms") {
  constexpr Index count = 1100;
  Context context(2);
  const Tensor noise = randn({count}, context, DType::float64);
  for (const DType dtype : {DType::float32, DType::float64}) {
    // Equal terms are the worst case, since their rounding errors add up.
    for (const Tensor& spread : {noise, ones({count}), -ones({count})}) {
      for (const double size : {1e-6, 1e-3, 0.1, 0.18, 0.2, 0.37, 0.5, 1.0, 3.0, 6.0}) {
        const Four x{Parameter(zeros({}, dtype)), Parameter(exp(size * spread).to(dtype)),
                     Parameter(zeros({}, dtype)), Parameter(ones({}, dtype))};
        for (const double alpha : {0.0, 0.3, 1.0}) {
          INFO(to_string(dtype), ", size ", size, ", alpha ", alpha);
          const double wanted = sum(divergence_of(in_doubles(x), alpha, Reduction::none)).item();
          for_each_target([&] {
            const double got = divergence_of(x, alpha).item();
            CHECK(got == near(wanted, dtype == DType::float32 ? 2e-6 : 5e-15));
            const NoGrad no_grad;
            CHECK(divergence_of(x, alpha).item() == near(got, 1e-15));
          });
        }
      }
    }
  }
}

TEST_CASE("closed forms on tensors do not depend on the unit") {
  for (const double alpha : {0.0, 0.3}) {
    const std::vector<double> plain = results_of(scalars({1, 0.7, -1, 1.5}, DType::float64), alpha);
    for (const double unit : {1e-300, 1e-29, 1e29, 1e308}) {
      const std::vector<double> got =
          results_of(scalars({unit, 0.7 * unit, -unit, 1.5 * unit}, DType::float64), alpha);
      for (std::size_t i = 0; i < got.size(); ++i) {
        CHECK(got[i] * (i == 0 ? 1 : unit) == near(plain[i], 1e-13));
      }
    }
  }
}

TEST_CASE("closed forms on tensors give the same bits on any number of threads") {
  const Index threads = get_threads();
  const Four x = drawn({{100'001}, {100'001}, {}, {}}, DType::float32);
  set_threads(1);
  const std::vector<double> alone = results_of(x, 0.3, Reduction::mean);
  set_threads(3);
  CHECK(results_of(x, 0.3, Reduction::mean) == alone);
  set_threads(threads);
  const std::vector<double> wanted = results_of(in_doubles(x), 0.3, Reduction::mean);
  CHECK(alone.front() == near(wanted.front(), 1e-6));
  CHECK(alone.back() == near(wanted.back(), 1e-6));
}

TEST_CASE("closed forms on tensors refuse bad arguments by name") {
  for (const DType dtype : {DType::float32, DType::float64}) {
    CHECK_REFUSES(divergence_of(scalars({0, 0, 0, 1}, dtype), 0),
                  "posterior_sigma must be positive");
    CHECK_REFUSES(divergence_of(scalars({0, 1, 0, -2}, dtype), 0.5, Reduction::none),
                  "prior_sigma must be positive and finite, but it is -2");
    CHECK_REFUSES(divergence_of(scalars({0, NAN, 0, 1}, dtype), 0), "posterior_sigma");
    CHECK_REFUSES(divergence_of(scalars({0, 1, INFINITY, 1}, dtype), 0), "prior_mu");
    CHECK_REFUSES(divergence_of(scalars({0, 1, 0, 1}, dtype), 1.5), "alpha");
    CHECK_REFUSES(divergence_of(drawn({{2}, {3}, {}, {}}, dtype), 0), "(2) and (3)");
    CHECK_REFUSES(divergence_of(drawn({{0}, {}, {}, {}}, dtype), 0, Reduction::mean), "empty");
  }
}

}  // namespace relent::test
