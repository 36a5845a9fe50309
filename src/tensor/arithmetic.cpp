// Arithmetic and comparisons. `g` is the upstream gradient.
#include <utility>

#include "core/checks.hpp"
#include "core/text.hpp"
#include "relent/operations.hpp"
#include "tensor/binary.hpp"
#include "tensor/broadcast.hpp"
#include "tensor/node.hpp"

namespace relent {

using namespace detail;

namespace {

/// The gradient of one operand, before it is summed over the broadcast axes.
using OperandGradient = Tensor (*)(const Tensor& g, const Tensor& a, const Tensor& b);

Tensor recorded_binary_op(BinaryOp operation, const Tensor& a, const Tensor& b,
                          OperandGradient grad_a, OperandGradient grad_b) {
  Tensor out = binary_op(operation, a, b);
  return record(std::move(out), {a, b}, [grad_a, grad_b](const Tensor& g, Inputs operands) {
    const auto gradient = [&](const Tensor& x, OperandGradient partial) {
      return x.requires_grad() ? sum_to(partial(g, operands[0], operands[1]), x.shape()) : Tensor();
    };
    return std::array{gradient(operands[0], grad_a), gradient(operands[1], grad_b)};
  });
}

Tensor unchanged(const Tensor& g, const Tensor&, const Tensor&) { return g; }

Tensor multiply_no_nan(const Tensor& g, const Tensor& slope) {
  return binary_op(BinaryOp::multiply_no_nan, g, slope);
}

Tensor if_a_is_larger(const Tensor& g, const Tensor& a, const Tensor& b) {
  return multiply_no_nan(g, binary_op(BinaryOp::maximum_grad, a, b));
}

Tensor if_b_is_larger(const Tensor& g, const Tensor& a, const Tensor& b) {
  return multiply_no_nan(g, binary_op(BinaryOp::maximum_grad, b, a));
}

/// -g a / b^2, in float64 and without b^2, which overflows long before the result does.
template <class Numerator>
Tensor denominator_gradient(const Tensor& g, const Numerator& a, const Tensor& b) {
  const Tensor wide = b.to(DType::float64);
  return binary_op(BinaryOp::xdivy, multiply_no_nan(g, a / wide), -wide);
}

}  // namespace

Tensor operator+(const Tensor& a, const Tensor& b) {
  return recorded_binary_op(BinaryOp::add, a, b, unchanged, unchanged);
}

Tensor operator-(const Tensor& a, const Tensor& b) {
  return recorded_binary_op(BinaryOp::subtract, a, b, unchanged,
                            [](const Tensor& g, const Tensor&, const Tensor&) { return -g; });
}

Tensor operator*(const Tensor& a, const Tensor& b) {
  return recorded_binary_op(
      BinaryOp::multiply, a, b,
      [](const Tensor& g, const Tensor&, const Tensor& right) { return multiply_no_nan(g, right); },
      [](const Tensor& g, const Tensor& left, const Tensor&) { return multiply_no_nan(g, left); });
}

Tensor operator/(const Tensor& a, const Tensor& b) {
  return recorded_binary_op(
      BinaryOp::divide, a, b,
      [](const Tensor& g, const Tensor&, const Tensor& right) {
        return binary_op(BinaryOp::xdivy, g, right);
      },
      denominator_gradient<Tensor>);
}

Tensor operator+(const Tensor& a, double b) {
  return with_gradient(binary_op(BinaryOp::add, a, b), a, [](const Tensor& g) { return g; });
}

Tensor operator-(const Tensor& a, double b) { return a + -b; }

Tensor operator*(const Tensor& a, double b) {
  return with_gradient(binary_op(BinaryOp::multiply, a, b), a,
                       [b](const Tensor& g) { return g * b; });
}

Tensor operator/(const Tensor& a, double b) {
  return with_gradient(binary_op(BinaryOp::divide, a, b), a,
                       [b](const Tensor& g) { return g / b; });
}

Tensor operator+(double a, const Tensor& b) { return b + a; }

Tensor operator-(double a, const Tensor& b) {
  return with_gradient(binary_op(BinaryOp::subtract, a, b), b, [](const Tensor& g) { return -g; });
}

Tensor operator*(double a, const Tensor& b) { return b * a; }

Tensor operator/(double a, const Tensor& b) {
  return with_gradient(binary_op(BinaryOp::divide, a, b), b,
                       [a, b](const Tensor& g) { return denominator_gradient(g, a, b); });
}

Tensor operator-(const Tensor& x) { return x * -1; }

Tensor maximum(const Tensor& a, const Tensor& b) {
  return recorded_binary_op(BinaryOp::maximum, a, b, if_a_is_larger, if_b_is_larger);
}

Tensor minimum(const Tensor& a, const Tensor& b) {
  return recorded_binary_op(BinaryOp::minimum, a, b, if_b_is_larger, if_a_is_larger);
}

Tensor clip(const Tensor& x, double lower, double upper) {
  if (!(lower <= upper)) {
    refuse("clip: lower must be at most upper, but they are " + format_number(lower) + " and " +
           format_number(upper));
  }
  Tensor out = binary_op(BinaryOp::minimum, binary_op(BinaryOp::maximum, x, lower), upper);
  if (!should_record({x})) {
    return out;
  }
  return with_gradient(out, x, [x, clipped = out.detach()](const Tensor& g) {
    return multiply_no_nan(g, binary_op(BinaryOp::is_equal, x, clipped));
  });
}

Tensor relu(const Tensor& x) {
  return with_gradient(binary_op(BinaryOp::maximum, x, 0), x,
                       [x](const Tensor& g) { return binary_op(BinaryOp::where_positive, g, x); });
}

}  // namespace relent
