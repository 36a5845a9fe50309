// matmul and linear.
#include <algorithm>
#include <array>
#include <functional>
#include <string>
#include <utility>

#include "core/checks.hpp"
#include "core/parallel.hpp"
#include "math/matrix_product.hpp"
#include "relent/operations.hpp"
#include "tensor/node.hpp"

namespace relent {

using namespace detail;

namespace {

/// The product of the lengths of all but the last `axes` axes.
Index count_leading(const Shape& shape, Index axes) {
  Index count = 1;
  for (Index axis = 0; axis < std::ssize(shape) - axes; ++axis) {
    count *= shape[axis];
  }
  return count;
}

/// The length of the axis that is `back` from the end, the last being 1. A missing one is 1 long.
Index length_from_end(const Shape& shape, Index back) {
  return back <= std::ssize(shape) ? shape[shape.size() - back] : 1;
}

/// The sizes of a matmul, as `count` products of matrices.
struct BatchedMatmul {
  Index rows = 0;
  Index columns = 0;
  Index depth = 0;
  Index count = 1;
  /// The broadcast leading axes. Empty if one product does it all.
  Shape axes;

  /// Which of an operand's matrices takes part in product `index`.
  [[nodiscard]] Index matrix_of(const Tensor& operand, Index index) const {
    Index matrix = 0;
    Index stride = 1;
    for (Index back = 1; back <= std::ssize(axes); ++back) {
      const Index length = length_from_end(operand.shape(), back + 2);
      matrix += index % length * stride;
      stride *= length;
      index /= length_from_end(axes, back);
    }
    return matrix;
  }

  template <class T>
  [[nodiscard]] MatrixView<T> left(const Tensor& a, Index index) const {
    return {elements<T>(a) + matrix_of(a, index) * rows * depth, depth, 1};
  }
  template <class T>
  [[nodiscard]] MatrixView<T> right(const Tensor& b, Index index) const {
    return {elements<T>(b) + matrix_of(b, index) * depth * columns, columns, 1};
  }
  template <class T>
  [[nodiscard]] MatrixView<T> result(const Tensor& out, Index index) const {
    return {elements<T>(out) + index * rows * columns, columns, 1};
  }

  /// Threads take whole products if there are plenty, and otherwise share each.
  template <class Body>
  void for_each_in_parallel(const Body& body) const {
    const Index threads = threads_for_products(static_cast<double>(count * rows * columns) *
                                               static_cast<double>(depth));
    const Index groups = threads > 1 && count >= 4 * threads ? 4 * threads : 1;
    const auto run = [&](Index group) {
      for (Index i = count * group / groups; i < count * (group + 1) / groups; ++i) {
        body(i);
      }
    };
    parallel_for(groups, threads, std::cref(run));
  }
};

/// The products that make up a matmul, and the shape of its result.
std::pair<BatchedMatmul, Shape> plan_matmul(const Shape& a, const Shape& b) {
  const auto refuse_shapes = [&](const std::string& cause) {
    refuse("matmul cannot multiply the shapes " + format_shape(a) + " and " + format_shape(b) +
           ": " + cause);
  };
  if (a.empty() || b.empty()) {
    refuse_shapes("each needs at least one axis");
  }
  const Index depth = b.size() == 1 ? b[0] : length_from_end(b, 2);
  if (a.back() != depth) {
    refuse_shapes("the inner lengths " + std::to_string(a.back()) + " and " +
                  std::to_string(depth) + " differ");
  }
  Shape shape;
  for (Index back = std::max(std::ssize(a), std::ssize(b)); back > 2; --back) {
    const Index of_a = length_from_end(a, back);
    const Index of_b = length_from_end(b, back);
    if (of_a != of_b && of_a != 1 && of_b != 1) {
      refuse_shapes("the axes before the last two do not broadcast");
    }
    shape.push_back(of_a == 1 ? of_b : of_a);
  }
  const bool is_one_product = count_leading(b, 2) == 1;
  BatchedMatmul stack{.rows = is_one_product ? count_leading(a, 1) : length_from_end(a, 2),
                      .columns = b.size() == 1 ? 1 : b.back(),
                      .depth = depth,
                      .count = is_one_product ? 1 : size_of(shape),
                      .axes = is_one_product ? Shape{} : shape};
  if (a.size() > 1) {
    shape.push_back(length_from_end(a, 2));
  }
  if (b.size() > 1) {
    shape.push_back(b.back());
  }
  return {std::move(stack), std::move(shape)};
}

/// The gradient of an operand whose matrices are `rows` by `columns`. Product i contributes the
/// product of the pair `factors(i)`, and those that share a matrix add up in order.
template <class T, class Factors>
Tensor operand_gradient(const BatchedMatmul& stack, const Tensor& operand, Index rows,
                        Index columns, Index depth, const Factors& factors) {
  if (operand.size() == 0 || stack.count == 0 || depth == 0) {
    return zeros(operand.shape(), operand.dtype());
  }
  const bool is_broadcast = operand.size() != stack.count * rows * columns;
  Tensor gradient =
      is_broadcast ? zeros(operand.shape(), operand.dtype()) : uninitialised_like(operand);
  const auto contribute = [&](Index i) {
    T* out = writable<T>(gradient) + stack.matrix_of(operand, i) * rows * columns;
    const auto [left, right] = factors(i);
    multiply(MatrixProduct<T>{rows,
                              columns,
                              depth,
                              left,
                              right,
                              out,
                              columns,
                              {is_broadcast ? out : nullptr, columns, 1}});
  };
  if (is_broadcast) {
    for (Index i = 0; i < stack.count; ++i) {
      contribute(i);
    }
  } else {
    stack.for_each_in_parallel(contribute);
  }
  return gradient;
}

template <class T>
std::array<Tensor, 2> matmul_gradients(const BatchedMatmul& stack, const Tensor& a, const Tensor& b,
                                       const Tensor& upstream) {
  std::array<Tensor, 2> gradients;
  if (a.requires_grad()) {
    gradients[0] =
        operand_gradient<T>(stack, a, stack.rows, stack.depth, stack.columns, [&](Index i) {
          return std::pair(stack.result<T>(upstream, i), stack.right<T>(b, i).transposed());
        });
  }
  if (b.requires_grad()) {
    gradients[1] =
        operand_gradient<T>(stack, b, stack.depth, stack.columns, stack.rows, [&](Index i) {
          return std::pair(stack.left<T>(a, i).transposed(), stack.result<T>(upstream, i));
        });
  }
  return gradients;
}

void check_linear(const Tensor& x, const Tensor& weight, const Tensor& bias) {
  if (weight.ndim() != 2 || x.ndim() == 0 || x.shape().back() != weight.shape()[1]) {
    refuse(
        "linear needs an input of shape (..., in) and a weight of shape (out, in), but they are " +
        format_shape(x.shape()) + " and " + format_shape(weight.shape()));
  }
  if (bias.defined() && (bias.ndim() != 1 || bias.size() != weight.shape()[0])) {
    refuse("linear needs a weight of shape (out, in) and a bias of shape (out), but they are " +
           format_shape(weight.shape()) + " and " + format_shape(bias.shape()));
  }
}

/// A tensor of this shape that holds a b + addend.
template <class T>
Tensor product_of(const Shape& shape, DType dtype, Index depth, MatrixView<T> a, MatrixView<T> b,
                  MatrixView<T> addend = {}) {
  Tensor out = uninitialised(shape, dtype);
  const Index columns = out.shape().back();
  multiply(MatrixProduct<T>{count_leading(out.shape(), 1), columns, depth, a, b, writable<T>(out),
                            columns, addend});
  return out;
}

template <class T>
std::array<Tensor, 3> linear_gradients(const Tensor& x, const Tensor& weight, const Tensor& bias,
                                       const Tensor& upstream) {
  static constexpr T one = 1;
  const Index rows = count_leading(x.shape(), 1);
  const Index outputs = weight.shape()[0];
  const Index inputs = weight.shape()[1];
  const MatrixView<T> up{elements<T>(upstream), outputs, 1};
  std::array<Tensor, 3> gradients;
  if (x.requires_grad()) {
    gradients[0] =
        product_of<T>(x.shape(), x.dtype(), outputs, up, {elements<T>(weight), inputs, 1});
  }
  if (weight.requires_grad()) {
    gradients[1] = product_of<T>(weight.shape(), x.dtype(), rows, up.transposed(),
                                 {elements<T>(x), inputs, 1});
  }
  if (bias.defined() && bias.requires_grad()) {
    gradients[2] = product_of<T>(bias.shape(), x.dtype(), rows, {&one, 0, 0}, up);
  }
  return gradients;
}

}  // namespace

Tensor matmul(const Tensor& a, const Tensor& b) {
  const std::pair<BatchedMatmul, Shape> plan = plan_matmul(a.shape(), b.shape());
  const DType dtype = wider(a.dtype(), b.dtype());
  if (a.dtype() != b.dtype()) {
    return matmul(a.to(dtype), b.to(dtype));
  }
  const BatchedMatmul& stack = plan.first;
  Tensor out = uninitialised(plan.second, dtype);
  if (out.size() > 0) {
    with_dtype(dtype, [&]<class T>(T) {
      stack.for_each_in_parallel([&](Index i) {
        multiply(MatrixProduct<T>{
            stack.rows, stack.columns, stack.depth, stack.left<T>(a, i), stack.right<T>(b, i),
            writable<T>(out) + i * stack.rows * stack.columns, stack.columns});
      });
    });
  }
  if (!should_record({a, b})) {
    return out;
  }
  return record(std::move(out), {a, b}, [stack, a, b](const Tensor& upstream) {
    return with_dtype(a.dtype(),
                      [&]<class T>(T) { return matmul_gradients<T>(stack, a, b, upstream); });
  });
}

Tensor linear(const Tensor& x, const Tensor& weight, const Tensor& bias) {
  check_linear(x, weight, bias);
  if (weight.dtype() != x.dtype() || (bias.defined() && bias.dtype() != x.dtype())) {
    constexpr DType wide = DType::float64;
    return linear(x.to(wide), weight.to(wide), bias.defined() ? bias.to(wide) : bias);
  }
  Shape shape = x.shape();
  const Index inputs = std::exchange(shape.back(), weight.shape()[0]);
  Tensor out = with_dtype(x.dtype(), [&]<class T>(T) {
    return product_of<T>(shape, x.dtype(), inputs, {elements<T>(x), inputs, 1},
                         {elements<T>(weight), 1, inputs},
                         {bias.defined() ? elements<T>(bias) : nullptr, 0, 1});
  });
  return record(std::move(out), {x, weight, bias}, [](const Tensor& upstream, Inputs operands) {
    return with_dtype(operands[0].dtype(), [&]<class T>(T) {
      return linear_gradients<T>(operands[0], operands[1], operands[2], upstream);
    });
  });
}

}  // namespace relent
