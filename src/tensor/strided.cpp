#include "tensor/strided.hpp"

#include "math/transpose.hpp"
#include "tensor/chunks.hpp"
#include "tensor/node.hpp"

namespace relent::detail::inline tensor {
namespace {

template <class T>
void copy_run(Index n, const T* from, Index from_stride, T* to, Index to_stride) {
  if (to_stride == 1 && from_stride == 1) {
    std::copy_n(from, n, to);
  } else if (to_stride == 1 && from_stride == 0) {
    std::fill_n(to, n, *from);
  } else {
    for (Index i = 0; i < n; ++i) {
      to[i * to_stride] = from[i * from_stride];
    }
  }
}

}  // namespace

Strides contiguous_strides(const Shape& shape) {
  Strides strides(shape.size());
  Index stride = 1;
  for (Index k = std::ssize(shape) - 1; k >= 0; --k) {
    strides[k] = stride;
    stride *= shape[k];
  }
  return strides;
}

StridedIterator::StridedIterator(const Shape& shape, const Strides& a, const Strides& b) {
  axes_.reserve(shape.size() + 2);
  for (Index k = std::ssize(shape) - 1; k >= 0; --k) {
    if (shape[k] == 1) {
      continue;
    }
    if (!axes_.empty() && a[k] == axes_.back().stride_a * axes_.back().length &&
        b[k] == axes_.back().stride_b * axes_.back().length) {
      axes_.back().length *= shape[k];
    } else {
      axes_.push_back({shape[k], a[k], b[k]});
    }
  }
  while (axes_.size() < 2) {
    axes_.push_back({1, 1, 1});
  }
}

void copy_strided(const Shape& shape, const StridedView& from, const StridedView& to) {
  const StridedIterator iterator(shape, from.strides, to.strides);
  with_dtype(to.tensor.dtype(), [&]<class T>(T) {
    parallel_for_chunks(size_of(shape), [&](Index start, Index count) {
      const T* source = elements<T>(from.tensor) + from.offset;
      T* target = writable<T>(to.tensor) + to.offset;
      iterator.for_each_run(start, count, [&](Index, Index n, Index a, Index b) {
        copy_run(n, source + a, iterator.run().stride_a, target + b, iterator.run().stride_b);
      });
    });
  });
}

Tensor contiguous_copy(const Shape& shape, const StridedView& from) {
  Tensor out = uninitialised(shape, from.tensor.dtype());
  copy_strided(shape, from, {out, contiguous_strides(shape)});
  return out;
}

Tensor transposed_matrices(const Tensor& x, const Shape& shape) {
  const Index rows = shape.back();
  const Index columns = shape.end()[-2];
  Tensor out = uninitialised(shape, x.dtype());
  with_dtype(x.dtype(), [&]<class T>(T) {
    const auto copy = [&](Index first, Index count) {
      for (Index k = first * rows * columns; count-- > 0; k += rows * columns) {
        transpose_matrix(rows, columns, elements<T>(x) + k, columns, writable<T>(out) + k, rows);
      }
    };
    parallel_for_chunks(x.size() / (rows * columns), copy, divide_up(grain_size, rows * columns));
  });
  return out;
}

}  // namespace relent::detail::inline tensor
