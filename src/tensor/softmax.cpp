// Sums of exponentials, in float64. In a gradient, `g` is the gradient in the result.
#include "relent/operations.hpp"
#include "tensor/axes.hpp"
#include "tensor/combine.hpp"
#include "tensor/derivative.hpp"
#include "tensor/fold.hpp"

namespace relent {

using namespace detail;

namespace {

Tensor wide_sum(const Tensor& x, const Shape& shape) {
  return fold(Fold::sum, x, shape, DType::float64);
}

/// exp(x - top), where `top` is the largest along the reduced axes. Equal infinities count as a
/// tie.
struct Exponentials {
  Exponentials(const Tensor& x, const Shape& kept)
      : top(fold(Fold::max, x, kept, DType::float64)),
        gaps(combine(Binary::gap, x, top)),
        weights(exp(gaps)) {}

  /// The largest weight, 1, is left to log1p, so that the others count however small they are.
  [[nodiscard]] Tensor log_total() const {
    const Tensor ties = wide_sum(combine(Binary::same, gaps, 0), top.shape());
    return log1p(wide_sum(combine(Binary::where_negative, weights, gaps), top.shape()) +
                 (ties - 1));
  }

  Tensor top;
  Tensor gaps;
  Tensor weights;
};

Tensor normalised(const Tensor& weights, const Shape& kept) {
  return weights / wide_sum(weights, kept);
}

}  // namespace

Tensor softmax(const Tensor& x, Index axis) {
  const Shape kept = Reduction("softmax", x.shape(), axis, true).kept;
  const Tensor shares = normalised(Exponentials(x, kept).weights, kept);
  return with_gradient(shares.to(x.dtype()).detach(), x, [shares, kept](const Tensor& g) {
    const Tensor weighted = combine(Binary::chain, g, shares);
    return weighted - shares * wide_sum(weighted, kept);
  });
}

Tensor log_softmax(const Tensor& x, Index axis) {
  const Shape kept = Reduction("log_softmax", x.shape(), axis, true).kept;
  const Exponentials parts(x, kept);
  return with_gradient((parts.gaps - parts.log_total()).to(x.dtype()), x,
                       [weights = parts.weights, kept](const Tensor& g) {
                         return g - weights * (wide_sum(g, kept) / wide_sum(weights, kept));
                       });
}

Tensor logsumexp(const Tensor& x, const Axes& axes, bool keepdims) {
  const Reduction reduction("logsumexp", x.shape(), axes, keepdims);
  const Exponentials parts(x, reduction.kept);
  const Tensor out = (parts.top + parts.log_total()).to(x.dtype());
  return with_gradient(view_of(out, reduction.result), x,
                       [weights = parts.weights, kept = reduction.kept](const Tensor& g) {
                         return combine(Binary::chain, view_of(g, kept), normalised(weights, kept));
                       });
}

}  // namespace relent
