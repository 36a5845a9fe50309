#include <doctest/doctest.h>

#include <cmath>
#include <numbers>
#include <relent/relent.hpp>
#include <sstream>

namespace {

using namespace relent;
using doctest::Approx;
using Numbers = std::vector<double>;

Tensor scalar(double value) { return full({}, value, DType::float64); }

Tensor two_rows() { return Tensor({1, 2, 3, 4, 5, 6}, {2, 3}); }

TEST_CASE("making and reading a tensor") {
  const Tensor x = two_rows();
  CHECK(x.defined());
  CHECK_FALSE(Tensor().defined());
  CHECK(x.shape() == Shape{2, 3});
  CHECK(x.ndim() == 2);
  CHECK(x.size() == 6);
  CHECK(x.dtype() == DType::float32);
  CHECK(x.data<float>()[4] == 5);
  CHECK(x.to(DType::float64).data<double>()[4] == 5);
  CHECK(to_string(Tensor({1}, {1}, DType::float64).dtype()) == "float64");
  CHECK(zeros({2}).values() == Numbers{0, 0});
  CHECK(ones({2}).values() == Numbers{1, 1});
  CHECK(linspace(0, 1, 3).values() == Numbers{0, 0.5, 1});
  std::ostringstream text;
  text << x;
  CHECK(text.str().find("float32") != std::string::npos);
}

TEST_CASE("contexts and threads") {
  Context context(7);
  CHECK(min(rand({100}, context)).item() >= 0);
  Context resumed(context.seed(), context.position());
  CHECK(randn({9}, context, DType::float64).values() ==
        randn({9}, resumed, DType::float64).values());
  CHECK(context.next_stream()() == resumed.next_stream()());
  const Index before = get_threads();
  set_threads(3);
  CHECK(get_threads() == 3);
  set_threads(before);
}

TEST_CASE("element by element") {
  const Tensor a = scalar(2);
  const Tensor b = scalar(8);
  CHECK(((a + b) * (a - b) / -a).item() == 30);
  CHECK((((a + 1) * 4 - 2) / 5).item() == 2);
  CHECK((3 / (1 + 2 * (3 - a))).item() == 1);
  Tensor c = b;
  CHECK(((((c += a) *= b) -= b) /= a).item() == 36);
  const std::vector<std::pair<Tensor, double>> cases{{maximum(a, b), 8},
                                                     {minimum(a, b), 2},
                                                     {clip(b, 0, 3), 3},
                                                     {power(a, 3), 8},
                                                     {abs(-a), 2},
                                                     {square(a), 4},
                                                     {sqrt(a), std::numbers::sqrt2},
                                                     {exp(a), std::exp(2)},
                                                     {expm1(a), std::expm1(2)},
                                                     {log(a), std::log(2)},
                                                     {log1p(a), std::log(3)},
                                                     {sin(a), std::sin(2)},
                                                     {cos(a), std::cos(2)},
                                                     {tanh(a), std::tanh(2)},
                                                     {relu(-a), 0},
                                                     {leaky_relu(-a), -0.02},
                                                     {leaky_relu(-a, 0.5), -1},
                                                     {elu(-a), std::expm1(-2)},
                                                     {elu(-a, 3), 3 * std::expm1(-2)},
                                                     {gelu(a), 2 * Normal().cdf(2)},
                                                     {silu(a), 2 * Logistic().cdf(2)},
                                                     {sigmoid(a), Logistic().cdf(2)},
                                                     {softplus(a), std::log1p(std::exp(2))}};
  for (const auto& each : cases) {
    CHECK(each.first.item() == Approx(each.second));
  }
  CHECK(gaussian_kullback_leibler_divergence(b, a, a, a).item() == Approx(4.5));
  CHECK(geometric_jensen_shannon_divergence(b, a, a, a, 0.5, Reduction::mean).item() ==
        Approx(1.125));
}

TEST_CASE("along axes") {
  const Tensor x = two_rows();
  CHECK_FALSE(Axes().list());
  CHECK(sum(x).item() == 21);
  CHECK(sum(x, 1, true).shape() == Shape{2, 1});
  CHECK(mean(x, {0, 1}).item() == 3.5);
  CHECK(var(x, std::vector<Index>{0}).values()[0] == 2.25);
  CHECK(max(x, -1).values() == Numbers{3, 6});
  CHECK(min(x, -1).values() == Numbers{1, 4});
  CHECK(logsumexp(log(x)).item() == Approx(std::log(21)));
  CHECK(argmax(x).values() == Numbers{2, 2});
  CHECK(softmax(log(x)).values()[2] == Approx(0.5));
  CHECK(log_softmax(log(x), 0).values()[0] == Approx(std::log(0.2)));
}

TEST_CASE("shapes and products") {
  const Tensor x = two_rows();
  CHECK(reshape(x, {-1, 2}).shape() == Shape{3, 2});
  CHECK(squeeze(expand_dims(x, 1), 1).shape() == x.shape());
  CHECK(broadcast_to(x, {4, 2, 3}).size() == 24);
  CHECK(transpose(x, {1, 0}).values() == Numbers{1, 4, 2, 5, 3, 6});
  CHECK(slice(x, 0, 1).values() == Numbers{4, 5, 6});
  CHECK(slice(x, 1, 0, 3, 2).values() == Numbers{1, 3, 4, 6});
  CHECK(take(x, {2, 0}, 1).values() == Numbers{3, 1, 6, 4});
  CHECK(concatenate({x, x}).shape() == Shape{4, 3});
  CHECK(stack({x, x}, 2).shape() == Shape{2, 3, 2});
  CHECK(matmul(x, transpose(x)).values() == Numbers{14, 32, 32, 77});
  CHECK(linear(x, x, ones({2})).values() == Numbers{15, 33, 33, 78});
}

TEST_CASE("gradients") {
  Parameter w(scalar(1));
  const Parameter copy = w;
  w.set(scalar(3));
  CHECK(copy == w);
  CHECK(copy.value().item() == 3);
  Gradients gradients = backward(square(w));
  CHECK(gradients.contains(w));
  CHECK(gradients[w].item() == 6);
  gradients.set(w, scalar(1));
  CHECK(gradients[w].item() == 1);
  CHECK(backward(square(w), scalar(2))[w].item() == 12);
  CHECK(square(w).requires_grad());
  CHECK_FALSE(square(w).detach().requires_grad());

  const BackwardFunction twice = [](const Tensor& upstream) { return std::vector{2 * upstream}; };
  const GradientCheckOptions options{.step = 1e-5, .rtol = 1e-4, .atol = 1e-6};
  const GradientCheck right = check_gradients([&] { return custom_op(2 * w, {w}, twice); }, {w});
  const GradientCheck wrong =
      check_gradients([&] { return custom_op(3 * w, {w}, twice); }, {w}, options);
  CHECK(right);
  CHECK_FALSE(wrong);
  CHECK_FALSE(wrong.message().empty());

  const NoGrad no_grad;
  CHECK_FALSE(square(w).requires_grad());
}

}  // namespace
