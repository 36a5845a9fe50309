#include "tensor/binary.hpp"

#include <algorithm>
#include <array>
#include <type_traits>
#include <utility>

#include "math/batch.hpp"
#include "tensor/broadcast.hpp"
#include "tensor/chunks.hpp"
#include "tensor/node.hpp"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline tensor {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <BinaryOp Operation, class D, class Vector>
HWY_INLINE Vector apply_op(D d, Vector a, Vector b) {
  using enum BinaryOp;
  const Vector zero = hn::Zero(d);
  if constexpr (Operation == add) {
    return a + b;
  } else if constexpr (Operation == subtract) {
    return a - b;
  } else if constexpr (Operation == multiply) {
    return a * b;
  } else if constexpr (Operation == divide) {
    return a / b;
  } else if constexpr (Operation == maximum) {
    return hn::IfThenElse(hn::Or(a > b, hn::IsNaN(a)), a, b);
  } else if constexpr (Operation == minimum) {
    return hn::IfThenElse(hn::Or(a < b, hn::IsNaN(a)), a, b);
  } else if constexpr (Operation == subtract_no_nan) {
    return hn::IfThenZeroElse(a == b, a - b);
  } else if constexpr (Operation == is_equal) {
    return hn::IfThenElseZero(hn::Or(a == b, hn::And(hn::IsNaN(a), hn::IsNaN(b))), hn::Set(d, 1));
  } else if constexpr (Operation == maximum_grad) {
    return hn::IfThenZeroElse(a < b, hn::IfThenElse(a == b, hn::Set(d, 0.5), hn::Set(d, 1)));
  } else if constexpr (Operation == multiply_no_nan) {
    return hn::IfThenZeroElse(hn::Or(a == zero, b == zero), a * b);
  } else if constexpr (Operation == xdivy) {
    return hn::IfThenZeroElse(a == zero, a / b);
  } else if constexpr (Operation == where_positive) {
    return hn::IfThenZeroElse(b <= zero, a);
  } else {
    return hn::IfThenZeroElse(b >= zero, a);
  }
}

/// Each stride is 0 or 1. `out` may be one of the inputs.
template <BinaryOp Operation, class T>
void binary_loop(Index n, const T* a, Index stride_a, const T* b, Index stride_b, T* out) {
  constexpr hn::ScalableTag<T> d;
  constexpr Index width = hn::MaxLanes(d);
  if (n < width) {
    for (Index i = 0; i < n; ++i) {
      constexpr hn::CappedTag<T, 1> one;
      out[i] = hn::GetLane(
          apply_op<Operation>(one, hn::Set(one, a[i * stride_a]), hn::Set(one, b[i * stride_b])));
    }
    return;
  }
  const auto first_a = hn::Set(d, *a);
  const auto first_b = hn::Set(d, *b);
  const auto at = [=](Index i) HWY_ATTR {
    return apply_op<Operation>(d, stride_a == 0 ? first_a : hn::LoadU(d, a + i),
                               stride_b == 0 ? first_b : hn::LoadU(d, b + i));
  };
  // The last vector overlaps the one before it, so it is read before anything is written.
  const auto last = at(n - width);
  for (Index i = 0; i < n - width; i += width) {
    hn::StoreU(at(i), d, out + i);
  }
  hn::StoreU(last, d, out + n - width);
}

template <class T, int... Operations>
auto loop_for(BinaryOp operation, std::integer_sequence<int, Operations...>) {
  static constexpr std::array runs{&binary_loop<static_cast<BinaryOp>(Operations), T>...};
  return runs[static_cast<int>(operation)];
}

using EveryBinaryOp =
    std::make_integer_sequence<int, static_cast<int>(BinaryOp::where_negative) + 1>;

}  // namespace

auto float_binary_loop(BinaryOp operation) { return loop_for<float>(operation, EveryBinaryOp{}); }
auto double_binary_loop(BinaryOp operation) { return loop_for<double>(operation, EveryBinaryOp{}); }

void binary_op_in_doubles(BinaryOp operation, Index n, const float* x, double number,
                          bool number_first, float* out) {
  const auto run = double_binary_loop(operation);
  Batch wide;
  Batch result;
  for (Index start = 0; start < n; start += batch_size) {
    const Index count = std::min(batch_size, n - start);
    std::copy_n(x + start, count, wide + 0);
    if (number_first) {
      run(count, &number, 0, wide, 1, result);
    } else {
      run(count, wide, 1, &number, 0, result);
    }
    std::copy_n(result + 0, count, out + start);
  }
}

}  // namespace relent::detail::HWY_NAMESPACE::inline tensor
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline tensor {

HWY_EXPORT(float_binary_loop);
HWY_EXPORT(double_binary_loop);
HWY_EXPORT(binary_op_in_doubles);

namespace {

template <class T>
auto binary_loop_of(BinaryOp operation) {
  if constexpr (std::is_same_v<T, float>) {
    return HWY_DYNAMIC_DISPATCH(float_binary_loop)(operation);
  } else {
    return HWY_DYNAMIC_DISPATCH(double_binary_loop)(operation);
  }
}

std::string_view name_of(BinaryOp operation) {
  constexpr std::array<std::string_view, 6> names{"add",    "subtract", "multiply",
                                                  "divide", "maximum",  "minimum"};
  const auto i = static_cast<std::size_t>(operation);
  return i < names.size() ? names[i] : "tensor";
}

template <class T>
void binary_op_flat(BinaryOp operation, const T* a, Index stride_a, const T* b, Index stride_b,
                    const Tensor& out) {
  const auto run = binary_loop_of<T>(operation);
  T* result = writable<T>(out);
  parallel_for_chunks(out.size(), [=](Index start, Index n) {
    run(n, a + start * stride_a, stride_a, b + start * stride_b, stride_b, result + start);
  });
}

template <class T>
void binary_op_into(BinaryOp operation, const Tensor& a, const Tensor& b, const Tensor& out) {
  const T* first = elements<T>(a);
  const T* second = elements<T>(b);
  const auto is_flat = [&](const Tensor& x) { return x.size() == out.size() || x.size() == 1; };
  if (is_flat(a) && is_flat(b)) {
    binary_op_flat(operation, first, a.size() == 1 ? 0 : 1, second, b.size() == 1 ? 0 : 1, out);
    return;
  }
  const StridedIterator iterator(out.shape(), broadcast_strides(a.shape(), out.ndim()),
                                 broadcast_strides(b.shape(), out.ndim()));
  const auto run = binary_loop_of<T>(operation);
  T* result = writable<T>(out);
  parallel_for_chunks(out.size(), [&](Index start, Index count) {
    iterator.for_each_run(start, count, [&](Index position, Index n, Index i, Index j) {
      run(n, first + i, iterator.run().stride_a, second + j, iterator.run().stride_b,
          result + position);
    });
  });
}

Tensor binary_op_with_scalar(BinaryOp operation, const Tensor& x, double number,
                             bool number_first) {
  Tensor out = uninitialised_like(x);
  with_dtype(x.dtype(), [&]<class T>(T) {
    const auto rounded = static_cast<T>(number);
    if (std::is_same_v<T, float> && rounded != number) {
      parallel_for_chunks(x.size(), [&](Index start, Index n) {
        HWY_DYNAMIC_DISPATCH(binary_op_in_doubles)
        (operation, n, elements<float>(x) + start, number, number_first,
         writable<float>(out) + start);
      });
    } else if (number_first) {
      binary_op_flat(operation, &rounded, 0, elements<T>(x), 1, out);
    } else {
      binary_op_flat(operation, elements<T>(x), 1, &rounded, 0, out);
    }
  });
  return out;
}

}  // namespace

Tensor binary_op(BinaryOp operation, const Tensor& a, const Tensor& b) {
  const DType dtype = wider(a.dtype(), b.dtype());
  if (a.dtype() != b.dtype()) {
    const NoGrad no_grad;
    return binary_op(operation, a.to(dtype), b.to(dtype));
  }
  Tensor out =
      is_same_shape(a.shape(), b.shape())
          ? uninitialised_like(a)
          : uninitialised(broadcast_shape(name_of(operation), a.shape(), b.shape()), dtype);
  with_dtype(dtype, [&]<class T>(T) { binary_op_into<T>(operation, a, b, out); });
  return out;
}

Tensor binary_op(BinaryOp operation, const Tensor& a, double b) {
  return binary_op_with_scalar(operation, a, b, false);
}

Tensor binary_op(BinaryOp operation, double a, const Tensor& b) {
  return binary_op_with_scalar(operation, b, a, true);
}

void add_in_place(const Tensor& total, const Tensor& term) {
  with_dtype(total.dtype(), [&]<class T>(T) {
    binary_op_flat(BinaryOp::add, elements<T>(total), 1, elements<T>(term), 1, total);
  });
}

}  // namespace relent::detail::inline tensor
#endif
