// With few modes, a truncated Fourier transform is a small matrix product for each axis. With A for
// that transform and W for the weights, the result is Re(A* W A x), so the gradient of x is the
// same with W* for W. A spectrum has the shape (2, modes, batch, channels), with its real part
// first.
#include "nn/convolution/spectral.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "core/parallel.hpp"
#include "math/constants.hpp"
#include "math/matrix_product.hpp"
#include "tensor/node.hpp"

namespace relent::detail::inline convolution {
namespace {

template <class T>
struct ComplexView {
  MatrixView<T> real;
  Index imag_offset = 0;  ///< From the real part to the imaginary, or 0 if there is none.
  bool is_conjugate = false;

  [[nodiscard]] MatrixView<T> imag() const {
    return {real.data + imag_offset, real.row_stride, real.column_stride};
  }
  [[nodiscard]] ComplexView transposed() const {
    return {real.transposed(), imag_offset, is_conjugate};
  }
  [[nodiscard]] ComplexView adjoint() const {
    return {real.transposed(), imag_offset, !is_conjugate};
  }
};

/// Writes a b as two contiguous matrices, or with no `imag_offset` its real part alone. Only b may
/// be real, and at most one is conjugated.
template <class T>
void multiply_complex(Index rows, Index columns, Index depth, const ComplexView<T>& a,
                      const ComplexView<T>& b, T* out, Index imag_offset) {
  const auto write = [&](MatrixView<T> left, MatrixView<T> right, bool negates, T* to) {
    multiply({rows, columns, depth, left, right, to, columns});
    std::transform(to, to + (negates ? rows * columns : 0), to, std::negate());
  };
  const auto add = [&](MatrixView<T> left, MatrixView<T> right, T* to) {
    multiply({rows, columns, depth, left, right, to, columns, {to, columns, 1}});
  };
  if (b.imag_offset == 0) {
    write(a.real, b.real, false, out);
    write(a.imag(), b.real, a.is_conjugate, out + imag_offset);
    return;
  }
  write(a.imag(), b.imag(), a.is_conjugate == b.is_conjugate, out);
  add(a.real, b.real, out);
  if (imag_offset != 0 && a.is_conjugate) {
    write(a.imag(), b.real, true, out + imag_offset);
    add(a.real, b.imag(), out + imag_offset);
  } else if (imag_offset != 0) {
    write(a.real, b.imag(), b.is_conjugate, out + imag_offset);
    add(a.imag(), b.real, out + imag_offset);
  }
}

/// e^(-2 pi i k n / length), with the shape (2, frequencies k, length). The frequencies are the
/// lowest `modes`, and if `is_signed` then -modes to -1. Where the two meet, the negative one
/// holds.
template <class T>
Tensor fourier_matrix(Index length, Index modes, bool is_signed, DType dtype) {
  const Index rows = is_signed ? 2 * modes : modes;
  Tensor matrix = zeros({2, rows, length}, dtype);
  std::vector<std::pair<T, T>> roots;
  for (Index n = 0; n < length; ++n) {
    const double angle = -2 * pi * static_cast<double>(n) / static_cast<double>(length);
    roots.emplace_back(std::cos(angle), std::sin(angle));
  }
  for (Index row = 0; row < rows; ++row) {
    const Index k = row < modes ? row : length + row - rows;
    T* const real = writable<T>(matrix) + row * length;
    const bool is_displaced = is_signed && row < modes && k >= length - modes;
    for (Index n = 0, turn = 0; n < length && !is_displaced; ++n) {
      real[n] = roots[turn].first;
      real[rows * length + n] = roots[turn].second;
      turn += turn + k < length ? k : k - length;
    }
  }
  return matrix;
}

template <class T>
class SpectralPlan {
 public:
  SpectralPlan(const Tensor& x, const Shape& weights)
      : dtype_(x.dtype()), shape_(x.shape()), weight_shape_(weights) {
    const Index axes = x.ndim() - 2;
    const Shape modes(weights.end() - axes, weights.end());
    block_ = size_of(modes);
    out_channels_ = weights.end()[-axes - 1];
    Index step = block_;
    for (Index k = 0; k < axes; ++k) {
      matrices_.push_back(fourier_matrix<T>(shape_[2 + k], modes[k], k < axes - 1, dtype_));
      step /= modes[k];
      std::vector<Index> finer;
      for (const Index start : starts_) {
        for (Index row = 0; row < matrices_[k].shape()[1]; ++row) {
          finer.push_back(start + (row / modes[k] << k) * pairs() * block_ + row % modes[k] * step);
        }
      }
      starts_ = std::move(finer);
    }
  }

  /// Each step contracts the last axis, and puts its frequencies first.
  [[nodiscard]] Tensor analyse(const Tensor& x) const {
    Tensor from = x;
    for (auto matrix = matrices_.rbegin(); matrix != matrices_.rend(); ++matrix) {
      const bool is_first = matrix == matrices_.rbegin();
      const Index modes = matrix->shape()[1];
      const Index length = matrix->shape()[2];
      const Index rest = from.size() / length / (is_first ? 1 : 2);
      const Tensor to = uninitialised({2, modes, rest}, dtype_);
      const ComplexView<T> a = view(*matrix, 0, length);
      const ComplexView<T> b = view(from, 0, length).transposed();
      if (is_first) {
        multiply({2 * modes, rest, length, a.real, b.real, writable<T>(to), rest});
      } else {
        multiply_complex(modes, rest, length, a, b, writable<T>(to), modes * rest);
      }
      from = to;
    }
    return from;
  }

  /// The adjoint of `analyse`.
  [[nodiscard]] Tensor synthesise(Tensor from, Index channels, const Tensor& addend = {}) const {
    for (const Tensor& matrix : matrices_) {
      const Index modes = matrix.shape()[1];
      const Index length = matrix.shape()[2];
      const Index rest = from.size() / 2 / modes;
      const ComplexView<T> a = view(from, 0, rest).transposed();
      ComplexView<T> b = view(matrix, 0, length);
      Shape shape{2, rest, length};
      if (&matrix == &matrices_.back()) {
        shape = shape_;
        shape[1] = channels;
      }
      const Tensor to = uninitialised(shape, dtype_);
      if (&matrix == &matrices_.back()) {
        const MatrixView<T> more{addend.defined() ? elements<T>(addend) : nullptr, length, 1};
        multiply({rest, length, 2 * modes, a.real, b.real, writable<T>(to), length, more});
      } else {
        b.is_conjugate = true;
        multiply_complex(rest, length, modes, a, b, writable<T>(to), rest * length);
      }
      from = to;
    }
    return from;
  }

  /// The weights as (parts, modes, in, out), times the inverse transform's factors.
  [[nodiscard]] Tensor gather(const Tensor& real, const Tensor& imag) const {
    Tensor all = uninitialised({imag.defined() ? 2 : 1, modes(), pairs()}, dtype_);
    for (Index part = 0; part < all.shape()[0]; ++part) {
      const T* const from = elements<T>(part == 0 ? real : imag);
      T* const to = writable<T>(all) + part * modes() * pairs();
      for_each_weight([=](Index given, Index own, T factor) { to[own] = factor * from[given]; });
    }
    return all;
  }

  /// Mixes the channels of each mode, by the weights or by their adjoint.
  [[nodiscard]] Tensor mix(const Tensor& spectrum, const Tensor& weights, bool is_adjoint) const {
    const Index depth = is_adjoint ? out_channels_ : shape_[1];
    const Index columns = pairs() / depth;
    Tensor out = uninitialised({2, modes(), batch(), columns}, dtype_);
    for_each_mode([&](Index mode) {
      ComplexView<T> b = view(weights, mode * pairs(), out_channels_);
      b.imag_offset *= weights.shape()[0] - 1;
      multiply_complex(batch(), columns, depth, view(spectrum, mode * batch() * depth, depth),
                       is_adjoint ? b.adjoint() : b, writable<T>(out) + mode * batch() * columns,
                       out.size() / 2);
    });
    return out;
  }

  /// Those of the real and the imaginary weights, from the spectra of x and of the upstream.
  [[nodiscard]] std::array<Tensor, 2> weight_gradients(const Tensor& x, const Tensor& upstream,
                                                       Index parts) const {
    const Tensor all = uninitialised({parts, modes(), pairs()}, dtype_);
    for_each_mode([&](Index mode) {
      multiply_complex(shape_[1], out_channels_, batch(),
                       view(x, mode * batch() * shape_[1], shape_[1]).adjoint(),
                       view(upstream, mode * batch() * out_channels_, out_channels_),
                       writable<T>(all) + mode * pairs(), (parts - 1) * modes() * pairs());
    });
    std::array<Tensor, 2> gradients;
    for (Index part = 0; part < parts; ++part) {
      gradients[part] = uninitialised(weight_shape_, dtype_);
      const T* const from = elements<T>(all) + part * modes() * pairs();
      T* const to = writable<T>(gradients[part]);
      for_each_weight([=](Index given, Index own, T factor) { to[given] = factor * from[own]; });
    }
    return gradients;
  }

  [[nodiscard]] Index out_channels() const { return out_channels_; }

 private:
  [[nodiscard]] Index batch() const { return shape_[0]; }
  [[nodiscard]] Index modes() const { return std::ssize(starts_); }
  /// The pairs of an input channel and an output channel.
  [[nodiscard]] Index pairs() const { return shape_[1] * out_channels_; }

  static ComplexView<T> view(const Tensor& parts, Index start, Index columns) {
    return {{elements<T>(parts) + start, columns, 1}, parts.size() / 2};
  }

  void for_each_mode(const std::function<void(Index)>& body) const {
    parallel_for(modes(),
                 threads_for_products(4.0 * static_cast<double>(modes() * batch() * pairs())),
                 body);
  }

  /// Calls `body(position among the given weights, position among the gathered, factor)`. The last
  /// axis keeps half of its frequencies, so each stands for two, but for 0 and Nyquist's.
  template <class Body>
  void for_each_weight(const Body& body) const {
    constexpr Index tile = 64;
    const auto volume = static_cast<double>(size_of({shape_.begin() + 2, shape_.end()}));
    for (Index first = 0; first < pairs(); first += tile) {
      const Index end = std::min(first + tile, pairs());
      for (Index mode = 0; mode < modes(); ++mode) {
        const Index k = mode % weight_shape_.back();
        const auto factor = static_cast<T>((k == 0 || 2 * k == shape_.back() ? 1 : 2) / volume);
        for (Index pair = first, start = starts_[mode], row = mode * pairs(); pair < end; ++pair) {
          body(start + pair * block_, row + pair, factor);
        }
      }
    }
  }

  DType dtype_;
  Shape shape_;  ///< The input's.
  Shape weight_shape_;
  Index block_;  ///< The weights of one pair of channels and one choice of signs.
  Index out_channels_;
  std::vector<Tensor> matrices_;
  std::vector<Index> starts_{0};  ///< For each mode, where its weight for the first pair is.
};

}  // namespace

Tensor spectral_convolution(const Tensor& x, const Tensor& real, const Tensor& imag,
                            const Tensor& addend) {
  return with_dtype(x.dtype(), [&]<class T>(T) {
    const SpectralPlan<T> plan(x, real.shape());
    const Tensor spectrum = plan.analyse(x);
    const Tensor weights = plan.gather(real, imag);
    return record(plan.synthesise(plan.mix(spectrum, weights, false), plan.out_channels(), addend),
                  {x, real, imag, addend}, [=](const Tensor& upstream, Inputs inputs) {
                    const Tensor given = plan.analyse(upstream);
                    const auto [grad_real, grad_imag] =
                        plan.weight_gradients(spectrum, given, weights.shape()[0]);
                    const Tensor& input = inputs[0];
                    return std::array{
                        input.requires_grad()
                            ? plan.synthesise(plan.mix(given, weights, true), input.shape()[1])
                            : Tensor(),
                        grad_real, grad_imag, inputs[3].defined() ? upstream : Tensor()};
                  });
  });
}

}  // namespace relent::detail::inline convolution
