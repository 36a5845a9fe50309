// Softmax and log-sum-exp, in float64. `g` is the upstream gradient.
#include "relent/operations.hpp"
#include "tensor/axes.hpp"
#include "tensor/binary.hpp"
#include "tensor/node.hpp"
#include "tensor/reduce.hpp"

namespace relent {

using namespace detail;

namespace {

Tensor wide_sum(const Tensor& x, const Shape& shape) {
  return reduce_to(ReduceOp::sum, x, shape, DType::float64);
}

/// exp(x - largest), for the largest x along the reduced axes. Equal infinities count as a tie.
struct Exponentials {
  Exponentials(const Tensor& x, const Shape& keepdims_shape)
      : largest(reduce_to(ReduceOp::max, x, keepdims_shape, DType::float64)),
        shifted(binary_op(BinaryOp::subtract_no_nan, x, largest)),
        weights(exp(shifted)) {}

  /// The largest weight, 1, is left to log1p, so that the others count however small they are.
  [[nodiscard]] Tensor log_total() const {
    const Tensor ties = wide_sum(binary_op(BinaryOp::is_equal, shifted, 0), largest.shape());
    return log1p(wide_sum(binary_op(BinaryOp::where_negative, weights, shifted), largest.shape()) +
                 (ties - 1));
  }

  Tensor largest;
  Tensor shifted;
  Tensor weights;
};

Tensor normalised(const Tensor& weights, const Shape& keepdims_shape) {
  return weights / wide_sum(weights, keepdims_shape);
}

}  // namespace

Tensor softmax(const Tensor& x, Index axis) {
  const Shape keepdims_shape = ReductionShape("softmax", x.shape(), axis, true).keepdims_shape;
  const Tensor probabilities = normalised(Exponentials(x, keepdims_shape).weights, keepdims_shape);
  return with_gradient(
      probabilities.to(x.dtype()).detach(), x, [probabilities, keepdims_shape](const Tensor& g) {
        const Tensor weighted = binary_op(BinaryOp::multiply_no_nan, g, probabilities);
        return weighted - probabilities * wide_sum(weighted, keepdims_shape);
      });
}

Tensor log_softmax(const Tensor& x, Index axis) {
  const Shape keepdims_shape = ReductionShape("log_softmax", x.shape(), axis, true).keepdims_shape;
  const Exponentials parts(x, keepdims_shape);
  return with_gradient(
      (parts.shifted - parts.log_total()).to(x.dtype()), x,
      [weights = parts.weights, keepdims_shape](const Tensor& g) {
        return g - weights * (wide_sum(g, keepdims_shape) / wide_sum(weights, keepdims_shape));
      });
}

Tensor logsumexp(const Tensor& x, const Axes& axes, bool keepdims) {
  const ReductionShape reduction("logsumexp", x.shape(), axes, keepdims);
  const Exponentials parts(x, reduction.keepdims_shape);
  const Tensor out = (parts.largest + parts.log_total()).to(x.dtype());
  return with_gradient(
      view_of(out, reduction.result), x,
      [weights = parts.weights, keepdims_shape = reduction.keepdims_shape](const Tensor& g) {
        return binary_op(BinaryOp::multiply_no_nan, view_of(g, keepdims_shape),
                         normalised(weights, keepdims_shape));
      });
}

}  // namespace relent
