// Operations that rearrange elements. `g` is the upstream gradient.
#include <algorithm>
#include <functional>
#include <numeric>
#include <string>
#include <utility>

#include "core/checks.hpp"
#include "relent/operations.hpp"
#include "tensor/axes.hpp"
#include "tensor/chunks.hpp"
#include "tensor/node.hpp"
#include "tensor/strided.hpp"

namespace relent {

using namespace detail;

namespace {

Tensor reshaped(const Tensor& x, const Shape& shape) {
  return with_gradient(view_of(x, shape), x,
                       [x](const Tensor& g) { return view_of(g, x.shape()); });
}

Shape with_length(Shape shape, Index axis, Index length) {
  shape[axis] = length;
  return shape;
}

/// Every `step`th position along an axis, from `start`.
StridedView view_along(const Tensor& x, Index axis, Index start, Index step = 1) {
  StridedView view{x, contiguous_strides(x.shape())};
  view.offset = start * view.strides[axis];
  view.strides[axis] *= step;
  return view;
}

Tensor sliced(const Tensor& x, Index axis, Index start, Index length, Index step = 1) {
  const Shape shape = with_length(x.shape(), axis, length);
  const StridedView view = view_along(x, axis, start, step);
  const bool is_contiguous =
      step == 1 && std::all_of(shape.begin(), shape.begin() + axis, [](Index n) { return n == 1; });
  return is_contiguous ? view_of(x, shape, view.offset) : contiguous_copy(shape, view);
}

/// The number of elements in the axes after this one.
Index size_after(const Shape& shape, Index axis) {
  return std::accumulate(shape.begin() + axis + 1, shape.end(), Index{1}, std::multiplies<>());
}

Tensor gather(const Tensor& x, const std::vector<Index>& positions, Index axis) {
  const Index count = std::ssize(positions);
  Tensor out = uninitialised(with_length(x.shape(), axis, count), x.dtype());
  if (out.size() == 0) {
    return out;
  }
  const Index length = x.shape()[axis];
  const Index inner = size_after(x.shape(), axis);
  with_dtype(x.dtype(), [&]<class T>(T) {
    const T* from = elements<T>(x);
    T* to = writable<T>(out);
    const auto copy_rows = [&](Index start, Index n) {
      for (Index row = start; row < start + n; ++row) {
        const Index source = row / count * length + positions[row % count];
        std::copy_n(from + source * inner, inner, to + row * inner);
      }
    };
    parallel_for_chunks(out.size() / inner, copy_rows, divide_up(grain_size, inner));
  });
  return out;
}

/// The gradient of `gather`, in float64 since a position may repeat any number of times.
Tensor scatter_add(const Tensor& g, const std::vector<Index>& positions, Index axis,
                   const Shape& shape) {
  Tensor out = zeros(shape, DType::float64);
  const Index count = std::ssize(positions);
  const Index inner = size_after(shape, axis);
  const Index size = g.size();
  auto* const sums = writable<double>(out);
  with_dtype(g.dtype(), [&]<class T>(T) {
    const T* from = elements<T>(g);
    for (Index row = 0; row * inner < size; ++row) {
      double* to = sums + (row / count * shape[axis] + positions[row % count]) * inner;
      std::transform(to, to + inner, from + row * inner, to, std::plus<>());
    }
  });
  return out;
}

const Shape& first_shape(std::string_view owner, const std::vector<Tensor>& tensors) {
  if (tensors.empty()) {
    refuse(std::string(owner) + ": there are no tensors");
  }
  return tensors.front().shape();
}

}  // namespace

Tensor reshape(const Tensor& x, Shape shape) {
  const auto refuse_shape = [&] {
    refuse("reshape: the shape " + format_shape(x.shape()) + " cannot become " +
           format_shape(shape));
  };
  if (const auto unknown = std::find(shape.begin(), shape.end(), -1); unknown != shape.end()) {
    const Shape others = with_length(shape, unknown - shape.begin(), 1);
    const Index known = *std::min_element(others.begin(), others.end()) < 0 ? 0 : size_of(others);
    if (known == 0 || x.size() % known != 0) {
      refuse_shape();
    }
    *unknown = x.size() / known;
  } else if (size_of(shape) != x.size()) {
    refuse_shape();
  }
  return reshaped(x, shape);
}

Tensor expand_dims(const Tensor& x, Index axis) {
  Shape shape = x.shape();
  shape.insert(shape.begin() + resolve_axis("expand_dims", shape, axis, 1), 1);
  return reshaped(x, shape);
}

Tensor squeeze(const Tensor& x, Index axis) {
  Shape shape = x.shape();
  const auto position = shape.begin() + resolve_axis("squeeze", shape, axis);
  if (*position != 1) {
    refuse("squeeze: axis " + std::to_string(axis) + " must have the length 1, but the shape is " +
           format_shape(shape));
  }
  shape.erase(position);
  return reshaped(x, shape);
}

Tensor transpose(const Tensor& x, const std::vector<Index>& axes) {
  const Index ndim = x.ndim();
  const auto refuse_axes = [&] {
    refuse("transpose: the axes " + format_shape(axes) + " must name each axis of the shape " +
           format_shape(x.shape()) + " once");
  };
  if (!axes.empty() && std::ssize(axes) != ndim) {
    refuse_axes();
  }
  const Strides strides = contiguous_strides(x.shape());
  Shape shape(ndim);
  StridedView view{x, Strides(ndim)};
  std::vector<Index> inverse(ndim, -1);
  for (Index k = 0; k < ndim; ++k) {
    const Index source =
        axes.empty() ? ndim - 1 - k : resolve_axis("transpose", x.shape(), axes[k]);
    if (std::exchange(inverse[source], k) != -1) {
      refuse_axes();
    }
    shape[k] = x.shape()[source];
    view.strides[k] = strides[source];
  }
  const bool swaps_last_two = ndim > 1 && inverse[ndim - 1] == ndim - 2 &&
                              inverse[ndim - 2] == ndim - 1 &&
                              std::is_sorted(inverse.begin(), inverse.end() - 1) && x.size() > 0 &&
                              std::min(shape[ndim - 1], shape[ndim - 2]) >= 8;
  return with_gradient(
      swaps_last_two ? transposed_matrices(x, shape) : contiguous_copy(shape, view), x,
      [inverse = std::move(inverse)](const Tensor& g) { return transpose(g, inverse); });
}

Tensor slice(const Tensor& x, Index axis, Index start, Index stop, Index step) {
  axis = resolve_axis("slice", x.shape(), axis);
  if (step <= 0) {
    refuse("slice: step must be positive, but it is " + std::to_string(step));
  }
  const Index length = x.shape()[axis];
  const auto within = [=](Index i) { return std::clamp<Index>(i < 0 ? i + length : i, 0, length); };
  start = within(start);
  stop = within(stop);
  const Index count = stop > start ? (stop - start - 1) / step + 1 : 0;
  // A step that is never taken could overflow a stride.
  step = count > 1 ? step : 1;
  return with_gradient(sliced(x, axis, start, count, step), x, [=](const Tensor& g) {
    Tensor whole = zeros(x.shape(), g.dtype());
    copy_strided(g.shape(), view_along(g, axis, 0), view_along(whole, axis, start, step));
    return whole;
  });
}

Tensor take(const Tensor& x, const std::vector<Index>& indices, Index axis) {
  axis = resolve_axis("take", x.shape(), axis);
  const Index length = x.shape()[axis];
  std::vector<Index> positions = indices;
  for (Index& position : positions) {
    if (position < -length || position >= length) {
      refuse("take: index " + std::to_string(position) + " is out of range for axis " +
             std::to_string(axis) + " of the shape " + format_shape(x.shape()));
    }
    position += position < 0 ? length : 0;
  }
  Tensor out = gather(x, positions, axis);
  return with_gradient(std::move(out), x,
                       [x, axis, positions = std::move(positions)](const Tensor& g) {
                         return scatter_add(g, positions, axis, x.shape());
                       });
}

Tensor concatenate(const std::vector<Tensor>& tensors, Index axis) {
  const Shape& first = first_shape("concatenate", tensors);
  axis = resolve_axis("concatenate", first, axis);
  DType dtype = DType::float32;
  std::vector<Index> edges{0};
  for (const Tensor& part : tensors) {
    if (part.ndim() != std::ssize(first) || with_length(part.shape(), axis, first[axis]) != first) {
      refuse("concatenate: the shapes " + format_shape(first) + " and " +
             format_shape(part.shape()) + " may differ only along axis " + std::to_string(axis));
    }
    dtype = wider(dtype, part.dtype());
    edges.push_back(edges.back() + part.shape()[axis]);
  }
  Tensor out = uninitialised(with_length(first, axis, edges.back()), dtype);
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    const Tensor part = tensors[i].to(dtype);
    copy_strided(part.shape(), view_along(part, axis, 0), view_along(out, axis, edges[i]));
  }
  if (!should_record(tensors)) {
    return out;
  }
  return record(std::move(out), tensors, [axis, edges = std::move(edges)](const Tensor& g) {
    std::vector<Tensor> parts(edges.size() - 1);
    for (std::size_t i = 0; i < parts.size(); ++i) {
      parts[i] = sliced(g, axis, edges[i], edges[i + 1] - edges[i]);
    }
    return parts;
  });
}

Tensor stack(const std::vector<Tensor>& tensors, Index axis) {
  const Shape& first = first_shape("stack", tensors);
  axis = resolve_axis("stack", first, axis, 1);
  std::vector<Tensor> layers;
  layers.reserve(tensors.size());
  for (const Tensor& part : tensors) {
    if (part.shape() != first) {
      refuse("stack: the shapes must be equal, but there are " + format_shape(first) + " and " +
             format_shape(part.shape()));
    }
    layers.push_back(expand_dims(part, axis));
  }
  return concatenate(layers, axis);
}

}  // namespace relent
