#include "tensor/strided.hpp"

#include "tensor/node.hpp"
#include "tensor/pieces.hpp"

namespace relent::detail::inline tensor {
namespace {

template <class T>
void copy_run(Index n, const T* from, Index from_step, T* to, Index to_step) {
  if (to_step == 1 && from_step == 1) {
    std::copy_n(from, n, to);
  } else if (to_step == 1 && from_step == 0) {
    std::fill_n(to, n, *from);
  } else {
    for (Index i = 0; i < n; ++i) {
      to[i * to_step] = from[i * from_step];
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

Walk::Walk(const Shape& shape, const Strides& a, const Strides& b) {
  axes_.reserve(shape.size() + 2);
  for (Index k = std::ssize(shape) - 1; k >= 0; --k) {
    if (shape[k] == 1) {
      continue;
    }
    if (!axes_.empty() && a[k] == axes_.back().step_a * axes_.back().length &&
        b[k] == axes_.back().step_b * axes_.back().length) {
      axes_.back().length *= shape[k];
    } else {
      axes_.push_back({shape[k], a[k], b[k]});
    }
  }
  while (axes_.size() < 2) {
    axes_.push_back({1, 1, 1});
  }
}

void copy_window(const Shape& shape, const Window& from, const Window& to) {
  const Walk walk(shape, from.strides, to.strides);
  with_dtype(to.tensor.dtype(), [&]<class T>(T) {
    for_pieces_in_parallel(size_of(shape), [&](Index start, Index count) {
      const T* source = elements<T>(from.tensor) + from.offset;
      T* target = writable<T>(to.tensor) + to.offset;
      walk.for_each_run(start, count, [&](Index, Index n, Index a, Index b) {
        copy_run(n, source + a, walk.run().step_a, target + b, walk.run().step_b);
      });
    });
  });
}

Tensor gathered(const Shape& shape, const Window& from) {
  Tensor out = uninitialised(shape, from.tensor.dtype());
  copy_window(shape, from, {out, contiguous_strides(shape)});
  return out;
}

}  // namespace relent::detail::inline tensor
