#include "tensor/combine.hpp"

#include <algorithm>
#include <array>
#include <type_traits>
#include <utility>

#include "math/batch.hpp"
#include "tensor/broadcast.hpp"
#include "tensor/node.hpp"
#include "tensor/pieces.hpp"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline tensor {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <Binary Operation, class D, class Vector>
HWY_INLINE Vector combined(D d, Vector a, Vector b) {
  using enum Binary;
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
  } else if constexpr (Operation == gap) {
    return hn::IfThenZeroElse(a == b, a - b);
  } else if constexpr (Operation == same) {
    return hn::IfThenElseZero(hn::Or(a == b, hn::And(hn::IsNaN(a), hn::IsNaN(b))), hn::Set(d, 1));
  } else if constexpr (Operation == share) {
    return hn::IfThenZeroElse(a < b, hn::IfThenElse(a == b, hn::Set(d, 0.5), hn::Set(d, 1)));
  } else if constexpr (Operation == chain) {
    return hn::IfThenZeroElse(hn::Or(a == zero, b == zero), a * b);
  } else if constexpr (Operation == chain_inverse) {
    return hn::IfThenZeroElse(a == zero, a / b);
  } else if constexpr (Operation == where_positive) {
    return hn::IfThenZeroElse(b <= zero, a);
  } else {
    return hn::IfThenZeroElse(b >= zero, a);
  }
}

/// Each step is 0 or 1. `out` may be one of the inputs.
template <Binary Operation, class T>
void combine_run(Index n, const T* a, Index step_a, const T* b, Index step_b, T* out) {
  constexpr hn::ScalableTag<T> d;
  constexpr Index width = hn::MaxLanes(d);
  if (n < width) {
    for (Index i = 0; i < n; ++i) {
      constexpr hn::CappedTag<T, 1> one;
      out[i] = hn::GetLane(
          combined<Operation>(one, hn::Set(one, a[i * step_a]), hn::Set(one, b[i * step_b])));
    }
    return;
  }
  const auto first_a = hn::Set(d, *a);
  const auto first_b = hn::Set(d, *b);
  const auto at = [=](Index i) HWY_ATTR {
    return combined<Operation>(d, step_a == 0 ? first_a : hn::LoadU(d, a + i),
                               step_b == 0 ? first_b : hn::LoadU(d, b + i));
  };
  // The last vector overlaps the one before it, so it is read before anything is written.
  const auto last = at(n - width);
  for (Index i = 0; i < n - width; i += width) {
    hn::StoreU(at(i), d, out + i);
  }
  hn::StoreU(last, d, out + n - width);
}

template <class T, int... Operations>
auto run_for(Binary operation, std::integer_sequence<int, Operations...>) {
  static constexpr std::array runs{&combine_run<static_cast<Binary>(Operations), T>...};
  return runs[static_cast<int>(operation)];
}

using EveryBinary = std::make_integer_sequence<int, static_cast<int>(Binary::where_negative) + 1>;

}  // namespace

auto float_run(Binary operation) { return run_for<float>(operation, EveryBinary{}); }
auto double_run(Binary operation) { return run_for<double>(operation, EveryBinary{}); }

void combine_widened(Binary operation, Index n, const float* x, double number, bool number_first,
                     float* out) {
  const auto run = double_run(operation);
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

HWY_EXPORT(float_run);
HWY_EXPORT(double_run);
HWY_EXPORT(combine_widened);

namespace {

template <class T>
auto run_of(Binary operation) {
  if constexpr (std::is_same_v<T, float>) {
    return HWY_DYNAMIC_DISPATCH(float_run)(operation);
  } else {
    return HWY_DYNAMIC_DISPATCH(double_run)(operation);
  }
}

std::string_view name_of(Binary operation) {
  constexpr std::array<std::string_view, 6> names{"add",    "subtract", "multiply",
                                                  "divide", "maximum",  "minimum"};
  const auto i = static_cast<std::size_t>(operation);
  return i < names.size() ? names[i] : "tensor";
}

template <class T>
void combine_flat(Binary operation, const T* a, Index step_a, const T* b, Index step_b,
                  const Tensor& out) {
  const auto run = run_of<T>(operation);
  T* result = writable<T>(out);
  for_pieces_in_parallel(out.size(), [=](Index start, Index n) {
    run(n, a + start * step_a, step_a, b + start * step_b, step_b, result + start);
  });
}

template <class T>
void combine_into(Binary operation, const Tensor& a, const Tensor& b, const Tensor& out) {
  const T* first = elements<T>(a);
  const T* second = elements<T>(b);
  const auto is_flat = [&](const Tensor& x) { return x.size() == out.size() || x.size() == 1; };
  if (is_flat(a) && is_flat(b)) {
    combine_flat(operation, first, a.size() == 1 ? 0 : 1, second, b.size() == 1 ? 0 : 1, out);
    return;
  }
  const Walk walk(out.shape(), broadcast_strides(a.shape(), out.ndim()),
                  broadcast_strides(b.shape(), out.ndim()));
  const auto run = run_of<T>(operation);
  T* result = writable<T>(out);
  for_pieces_in_parallel(out.size(), [&](Index start, Index count) {
    walk.for_each_run(start, count, [&](Index position, Index n, Index i, Index j) {
      run(n, first + i, walk.run().step_a, second + j, walk.run().step_b, result + position);
    });
  });
}

Tensor with_number(Binary operation, const Tensor& x, double number, bool number_first) {
  Tensor out = uninitialised_like(x);
  with_dtype(x.dtype(), [&]<class T>(T) {
    const auto rounded = static_cast<T>(number);
    if (std::is_same_v<T, float> && rounded != number) {
      for_pieces_in_parallel(x.size(), [&](Index start, Index n) {
        HWY_DYNAMIC_DISPATCH(combine_widened)
        (operation, n, elements<float>(x) + start, number, number_first,
         writable<float>(out) + start);
      });
    } else if (number_first) {
      combine_flat(operation, &rounded, 0, elements<T>(x), 1, out);
    } else {
      combine_flat(operation, elements<T>(x), 1, &rounded, 0, out);
    }
  });
  return out;
}

}  // namespace

Tensor combine(Binary operation, const Tensor& a, const Tensor& b) {
  const DType dtype = wider(a.dtype(), b.dtype());
  if (a.dtype() != b.dtype()) {
    const NoGrad no_grad;
    return combine(operation, a.to(dtype), b.to(dtype));
  }
  Tensor out =
      is_same_shape(a.shape(), b.shape())
          ? uninitialised_like(a)
          : uninitialised(broadcast_shape(name_of(operation), a.shape(), b.shape()), dtype);
  with_dtype(dtype, [&]<class T>(T) { combine_into<T>(operation, a, b, out); });
  return out;
}

Tensor combine(Binary operation, const Tensor& a, double b) {
  return with_number(operation, a, b, false);
}

Tensor combine(Binary operation, double a, const Tensor& b) {
  return with_number(operation, b, a, true);
}

void add_in_place(const Tensor& total, const Tensor& term) {
  with_dtype(total.dtype(), [&]<class T>(T) {
    combine_flat(Binary::add, elements<T>(total), 1, elements<T>(term), 1, total);
  });
}

}  // namespace relent::detail::inline tensor
#endif
