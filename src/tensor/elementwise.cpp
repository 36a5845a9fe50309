// The public functions of one element.
#include "core/checks.hpp"
#include "relent/operations.hpp"
#include "tensor/unary.hpp"

namespace relent {

using namespace detail;

Tensor abs(const Tensor& x) { return unary(Unary::abs, x); }
Tensor square(const Tensor& x) { return unary(Unary::square, x); }
Tensor sqrt(const Tensor& x) { return unary(Unary::sqrt, x); }
Tensor exp(const Tensor& x) { return unary(Unary::exp, x); }
Tensor expm1(const Tensor& x) { return unary(Unary::expm1, x); }
Tensor log(const Tensor& x) { return unary(Unary::log, x); }
Tensor log1p(const Tensor& x) { return unary(Unary::log1p, x); }
Tensor sin(const Tensor& x) { return unary(Unary::sin, x); }
Tensor cos(const Tensor& x) { return unary(Unary::cos, x); }
Tensor tanh(const Tensor& x) { return unary(Unary::tanh, x); }
Tensor gelu(const Tensor& x) { return unary(Unary::gelu, x); }
Tensor silu(const Tensor& x) { return unary(Unary::silu, x); }
Tensor sigmoid(const Tensor& x) { return unary(Unary::sigmoid, x); }
Tensor softplus(const Tensor& x) { return unary(Unary::softplus, x); }

Tensor power(const Tensor& x, double exponent) { return unary(Unary::power, x, exponent); }

Tensor leaky_relu(const Tensor& x, double negative_slope) {
  return unary(Unary::leaky_relu, x,
               require_finite("leaky_relu", "negative_slope", negative_slope));
}

Tensor elu(const Tensor& x, double alpha) {
  return unary(Unary::elu, x, require_finite("elu", "alpha", alpha));
}

}  // namespace relent
