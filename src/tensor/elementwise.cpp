// The public functions of one element.
#include "core/checks.hpp"
#include "relent/operations.hpp"
#include "tensor/unary.hpp"

namespace relent {

using namespace detail;

Tensor abs(const Tensor& x) { return unary_op(UnaryOp::abs, x); }
Tensor square(const Tensor& x) { return unary_op(UnaryOp::square, x); }
Tensor sqrt(const Tensor& x) { return unary_op(UnaryOp::sqrt, x); }
Tensor exp(const Tensor& x) { return unary_op(UnaryOp::exp, x); }
Tensor expm1(const Tensor& x) { return unary_op(UnaryOp::expm1, x); }
Tensor log(const Tensor& x) { return unary_op(UnaryOp::log, x); }
Tensor log1p(const Tensor& x) { return unary_op(UnaryOp::log1p, x); }
Tensor sin(const Tensor& x) { return unary_op(UnaryOp::sin, x); }
Tensor cos(const Tensor& x) { return unary_op(UnaryOp::cos, x); }
Tensor tanh(const Tensor& x) { return unary_op(UnaryOp::tanh, x); }
Tensor gelu(const Tensor& x) { return unary_op(UnaryOp::gelu, x); }
Tensor silu(const Tensor& x) { return unary_op(UnaryOp::silu, x); }
Tensor sigmoid(const Tensor& x) { return unary_op(UnaryOp::sigmoid, x); }
Tensor softplus(const Tensor& x) { return unary_op(UnaryOp::softplus, x); }

Tensor power(const Tensor& x, double exponent) { return unary_op(UnaryOp::power, x, exponent); }

Tensor leaky_relu(const Tensor& x, double negative_slope) {
  return unary_op(UnaryOp::leaky_relu, x,
                  require_finite("leaky_relu", "negative_slope", negative_slope));
}

Tensor elu(const Tensor& x, double alpha) {
  return unary_op(UnaryOp::elu, x, require_finite("elu", "alpha", alpha));
}

}  // namespace relent
