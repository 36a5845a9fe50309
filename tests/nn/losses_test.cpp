#include "relent/nn/losses.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <relent/autodiff.hpp>
#include <relent/continuous.hpp>

#include "support/checks.hpp"

namespace relent::test {
namespace {

Tensor doubles(Values values, const Shape& shape) { return Tensor(values, shape, DType::float64); }

TEST_CASE("each data loss has its value and its gradient") {
  const Parameter output(doubles({1, 2, 0, -1}, {2, 2}));
  const Parameter target(doubles({0, 4, 0, 1}, {2, 2}));
  const Parameter variance(doubles({4, 1}, {2}));
  const Tensor labels({1, 0}, {2});
  CHECK(nn::mse_loss(output, target).item() == 2.25);
  CHECK(nn::mse_loss(output, target, Reduction::sum).item() == 9);
  CHECK(nn::gaussian_nll_loss(output, target, variance, Reduction::none).values()[0] ==
        near(-Normal(1, 2).log_pdf(0), 1e-14));
  CHECK(nn::cross_entropy(output, labels).item() == near(std::log1p(std::exp(-1)), 1e-14));
  CHECK(check_gradients([&] { return nn::mse_loss(output, target); }, {output, target}));
  CHECK(check_gradients([&] { return nn::gaussian_nll_loss(output, target, variance); },
                        {output, target, variance}));
  CHECK(check_gradients([&] { return nn::cross_entropy(output, labels, Reduction::none); },
                        {output}));
}

TEST_CASE("cross-entropy is finite for huge logits and masked classes") {
  const Parameter logits(Tensor({1000, -1000, -HUGE_VAL}, {1, 3}));
  const Tensor loss = nn::cross_entropy(logits, Tensor({1}, {1}));
  CHECK(loss.item() == 2000);
  CHECK(backward(loss)[logits].values() == std::vector{1.0, -1.0, 0.0});
}

TEST_CASE("a target is never broadcast") {
  const Tensor column = zeros({3, 1});
  CHECK_REFUSES(nn::mse_loss(column, zeros({3})), "shape (3, 1), but it has (3)");
  CHECK_REFUSES(nn::gaussian_nll_loss(column, zeros({3}), ones({})), "(3, 1), but it has (3)");
  CHECK_REFUSES(nn::gaussian_nll_loss(column, column, ones({3})), "(3) does not broadcast");
  CHECK_REFUSES(nn::gaussian_nll_loss(column, column, zeros({})), "variance must be positive");
  CHECK_REFUSES(nn::cross_entropy(zeros({3, 2}), column), "shape (3), but it has (3, 1)");
  CHECK_REFUSES(nn::cross_entropy(zeros({1, 2}), full({1}, 2)), "from 0 to 1, but it is 2");
  CHECK_REFUSES(nn::cross_entropy(zeros({1, 2}), full({1}, 0.5)), "but it is 0.5");
}

}  // namespace
}  // namespace relent::test
