#pragma once

#include <cstdint>
#include <span>

#include "random/float_normals.hpp"
#include "relent/tensor.hpp"
#include "tensor/pieces.hpp"

namespace relent::detail::inline layers {

/// The standard normal draws for one tensor. It takes the place of the context's next stream, which
/// costs as much to open as a small tensor does to fill.
struct StandardNoise {
  explicit StandardNoise(Context& context) : origin(context) {
    context = Context(context.seed(), context.position() + 1);
  }

  Context origin;
};

/// Those of the piece that begins at `start`. Each call but the last draws whole batches.
template <class T>
class NoisePiece;

template <>
class NoisePiece<float> {
 public:
  NoisePiece(const StandardNoise& noise, Index start) : origin_(noise.origin), next_(start) {}

  void draw(std::span<float> out) {
    float_normals(origin_.seed(), origin_.position(), next_, out);
    next_ += std::ssize(out);
  }

 private:
  Context origin_;
  Index next_;
};

template <>
class NoisePiece<double> {
 public:
  NoisePiece(const StandardNoise& noise, Index start)
      : stream_(Context(noise.origin).next_stream().child(start / piece_size)) {}

  void draw(std::span<double> out) { stream_.normal(out); }

 private:
  RandomStream stream_;
};

}  // namespace relent::detail::inline layers
