// Tensors of constants and of random draws.
#include <algorithm>
#include <cmath>
#include <limits>

#include "math/batch.hpp"
#include "tensor/chunks.hpp"
#include "tensor/node.hpp"

namespace relent {

using namespace detail;

namespace {

/// `draw(stream, n, out)` fills a batch from its chunk's own stream.
template <class Draw>
Tensor drawn(const Shape& shape, Context& context, DType dtype, const Draw& draw) {
  Tensor out = uninitialised(shape, dtype);
  const RandomStream root = context.next_stream();
  with_dtype(dtype, [&]<class T>(T) {
    parallel_for_chunks(out.size(), [&](Index start, Index n) {
      RandomStream stream = root.child(start / grain_size);
      for_each_piece(n, batch_size, [&](Index offset, Index count) {
        draw(stream, count, writable<T>(out) + start + offset);
      });
    });
  });
  return out;
}

}  // namespace

Tensor full(const Shape& shape, double value, DType dtype) {
  Tensor out = uninitialised(shape, dtype);
  with_dtype(dtype,
             [&]<class T>(T) { std::fill_n(writable<T>(out), out.size(), static_cast<T>(value)); });
  return out;
}

Tensor zeros(const Shape& shape, DType dtype) { return full(shape, 0, dtype); }

Tensor ones(const Shape& shape, DType dtype) { return full(shape, 1, dtype); }

Tensor linspace(double start, double stop, Index count, DType dtype) {
  Tensor out = uninitialised({count}, dtype);
  const auto steps = static_cast<double>(std::max<Index>(count - 1, 1));
  with_dtype(dtype, [&]<class T>(T) {
    for (Index i = 0; i < count; ++i) {
      writable<T>(out)[i] = static_cast<T>(std::lerp(start, stop, static_cast<double>(i) / steps));
    }
  });
  return out;
}

Tensor rand(const Shape& shape, Context& context, DType dtype) {
  return drawn(shape, context, dtype, []<class T>(RandomStream& stream, Index n, T* out) {
    // Rounding to a float must not reach 1.
    constexpr T below_one = 1 - std::numeric_limits<T>::epsilon() / 2;
    Batch draws;
    stream.uniform(draws.first(n));
    std::transform(draws + 0, draws + n, out,
                   [=](double u) { return std::min(static_cast<T>(u), T{below_one}); });
  });
}

Tensor randn(const Shape& shape, Context& context, DType dtype) {
  return drawn(shape, context, dtype, []<class T>(RandomStream& stream, Index n, T* out) {
    Batch draws;
    stream.normal(draws.first(n));
    std::transform(draws + 0, draws + n, out, [](double z) { return static_cast<T>(z); });
  });
}

}  // namespace relent
