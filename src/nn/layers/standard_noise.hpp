#pragma once

#include <cstdint>
#include <span>

#include "random/float_normals.hpp"
#include "relent/tensor.hpp"
#include "tensor/chunks.hpp"

namespace relent::detail::inline layers {

/// The source of one tensor's standard normal draws. It reserves the context's next stream without
/// opening it, since opening costs as much as filling a small tensor.
struct StandardNoise {
  explicit StandardNoise(Context& context) : origin(context) { context.next_stream(); }

  Context origin;  ///< The context as it was, whose next stream is the reserved one.
};

/// Draws standard normals for a tensor's elements from `start` on, in whole batches until the last.
template <class T>
class NoiseChunk;

template <>
class NoiseChunk<float> {
 public:
  NoiseChunk(const StandardNoise& noise, Index start) : origin_(noise.origin), next_(start) {}

  void draw(std::span<float> out) {
    float_normals(origin_.seed(), origin_.position(), next_, out);
    next_ += std::ssize(out);
  }

 private:
  Context origin_;  ///< The seed and position that identify the tensor's random stream.
  Index next_;      ///< The index in the tensor of the next element to draw.
};

template <>
class NoiseChunk<double> {
 public:
  NoiseChunk(const StandardNoise& noise, Index start)
      : stream_(Context(noise.origin).next_stream().child(start / grain_size)) {}

  void draw(std::span<double> out) { stream_.normal(out); }

 private:
  RandomStream stream_;
};

}  // namespace relent::detail::inline layers
