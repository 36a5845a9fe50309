#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "relent/random.hpp"
#include "relent/types.hpp"

namespace relent {

namespace detail {
struct TensorNode;
}  // namespace detail

namespace limits {
inline constexpr Index tensor_elements = Index{1} << 34;
}  // namespace limits

enum class DType { float32, float64 };

/// The length of each axis. A scalar has none.
using Shape = std::vector<Index>;

/// "float32"
std::string_view to_string(DType dtype);

/// An immutable array of numbers in row-major order. Copies are cheap and share it, and any number
/// of threads may use one at once. It remembers how it was computed from Parameters.
class Tensor {
 public:
  /// An undefined tensor, for which all but `defined` throw.
  Tensor() = default;
  /// Copies the values, of which there must be as many as the shape has room for.
  explicit Tensor(Values values, Shape shape, DType dtype = DType::float32);

  [[nodiscard]] bool defined() const { return node_ != nullptr; }
  [[nodiscard]] const Shape& shape() const;
  [[nodiscard]] Index ndim() const { return std::ssize(shape()); }
  /// The number of elements.
  [[nodiscard]] Index size() const;
  [[nodiscard]] DType dtype() const;
  /// Whether a gradient can flow from it to a Parameter.
  [[nodiscard]] bool requires_grad() const;

  /// The only element. Throws if there is not just one.
  [[nodiscard]] double item() const;
  /// A copy of the elements.
  [[nodiscard]] std::vector<double> values() const;
  /// The elements themselves, for as long as the tensor lives. T is float or double, and must match
  /// the dtype.
  template <class T>
  [[nodiscard]] std::span<const T> data() const;

  /// It has a gradient.
  [[nodiscard]] Tensor to(DType dtype) const;
  /// The same values, with no memory of how they were computed.
  [[nodiscard]] Tensor detach() const;

  // The rest is for the library and is not part of the interface.
  explicit Tensor(std::shared_ptr<detail::TensorNode> node) : node_(std::move(node)) {}
  [[nodiscard]] const std::shared_ptr<detail::TensorNode>& detail_node() const {
    if (!node_) {
      refuse_undefined();
    }
    return node_;
  }

 private:
  [[noreturn]] static void refuse_undefined();

  std::shared_ptr<detail::TensorNode> node_;
};

/// The shape, the dtype and the first few elements.
std::ostream& operator<<(std::ostream& out, const Tensor& tensor);

/// The source of all randomness in tensors and networks. Give each thread its own. A copy repeats
/// the same numbers.
class Context {
 public:
  /// `position` takes up where another context with this seed left off.
  explicit Context(std::uint64_t seed, std::uint64_t position = 0)
      : seed_(seed), position_(position) {}

  /// A stream that is independent of those before it.
  RandomStream next_stream() { return RandomStream(seed_).child(position_++); }

  [[nodiscard]] std::uint64_t seed() const { return seed_; }
  /// How many streams it has given out.
  [[nodiscard]] std::uint64_t position() const { return position_; }

 private:
  std::uint64_t seed_;
  std::uint64_t position_;
};

Tensor full(Shape shape, double value, DType dtype = DType::float32);
Tensor zeros(Shape shape, DType dtype = DType::float32);
Tensor ones(Shape shape, DType dtype = DType::float32);
/// `count` evenly spaced numbers, both ends included.
Tensor linspace(double start, double stop, Index count, DType dtype = DType::float32);
/// Uniform draws between 0 and 1, and standard normal ones.
Tensor rand(Shape shape, Context& context, DType dtype = DType::float32);
Tensor randn(Shape shape, Context& context, DType dtype = DType::float32);

/// The most threads that work started from the calling thread uses: OpenMP's setting, which is also
/// the default of EstimateOptions::threads. It changes no result.
void set_threads(Index threads);
Index get_threads();

}  // namespace relent
