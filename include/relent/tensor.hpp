#pragma once

#include <atomic>
#include <cstdint>
#include <iosfwd>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "relent/random.hpp"
#include "relent/types.hpp"

namespace relent {

namespace limits {
inline constexpr Index tensor_elements = Index{1} << 34;
}  // namespace limits

enum class DType { float32, float64 };

/// The length of each axis. A scalar has none.
using Shape = std::vector<Index>;

/// "float32"
std::string_view to_string(DType dtype);

namespace detail {
inline namespace tensor {

/// The part of a graph node that Tensor's inline functions read. Copies of a tensor share it.
struct TensorHead {
  std::atomic<Index> ref_count = 1;
  Shape shape;
  Index size = 0;
  DType dtype = DType::float32;
  /// This is 0 for a tensor that needs no gradient. Otherwise it exceeds the number of every input,
  /// which orders the graph topologically. All values of one Parameter share a number.
  std::uint64_t sequence_nr = 0;
};

/// Drops one reference, and frees the node if that was the last.
void release(TensorHead& head) noexcept;

}  // namespace tensor
}  // namespace detail

/// An immutable array of numbers in row-major order. Copies are cheap and share it, and any number
/// of threads may use one at once. Operations on Parameters are recorded for `backward`.
class Tensor {
 public:
  /// An undefined tensor, for which all but `defined` throw.
  Tensor() = default;
  /// Copies the values, of which there must be as many as the shape has room for.
  explicit Tensor(Values values, const Shape& shape, DType dtype = DType::float32);

  Tensor(const Tensor& other) noexcept : head_(other.head_) {
    if (head_ != nullptr) {
      head_->ref_count.fetch_add(1, std::memory_order_relaxed);
    }
  }
  Tensor(Tensor&& other) noexcept : head_(std::exchange(other.head_, nullptr)) {}
  Tensor& operator=(const Tensor& other) noexcept { return *this = Tensor(other); }
  Tensor& operator=(Tensor&& other) noexcept {
    Tensor taken(std::move(other));
    std::swap(head_, taken.head_);
    return *this;
  }
  ~Tensor() {
    if (head_ != nullptr) {
      detail::release(*head_);
    }
  }

  [[nodiscard]] bool defined() const { return head_ != nullptr; }
  [[nodiscard]] const Shape& shape() const { return detail_head().shape; }
  [[nodiscard]] Index ndim() const { return std::ssize(shape()); }
  /// The number of elements.
  [[nodiscard]] Index size() const { return detail_head().size; }
  [[nodiscard]] DType dtype() const { return detail_head().dtype; }
  /// Whether a gradient can flow from it to a Parameter.
  [[nodiscard]] bool requires_grad() const { return detail_head().sequence_nr != 0; }

  /// The only element. Throws if there is not just one.
  [[nodiscard]] double item() const;
  /// A copy of the elements.
  [[nodiscard]] std::vector<double> values() const;
  /// The elements themselves, for as long as the tensor lives. T is float or double, and must match
  /// the dtype.
  template <class T>
  [[nodiscard]] std::span<const T> data() const;

  /// Converts to another dtype. Gradients flow through the conversion.
  [[nodiscard]] Tensor to(DType dtype) const;
  /// The same values, cut off from the autodiff graph.
  [[nodiscard]] Tensor detach() const;

  // The rest is for the library and is not part of the interface.
  explicit Tensor(detail::TensorHead& adopted) : head_(&adopted) {}
  [[nodiscard]] detail::TensorHead& detail_head() const {
    if (head_ == nullptr) {
      refuse_undefined();
    }
    return *head_;
  }

 private:
  [[noreturn]] static void refuse_undefined();

  detail::TensorHead* head_ = nullptr;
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

  // For the library, and not part of the interface.
  /// Where the batch starts among the inputs of `predict`, whose batches share their other streams.
  std::uint64_t detail_first_example = 0;

 private:
  std::uint64_t seed_;
  std::uint64_t position_;
};

Tensor full(const Shape& shape, double value, DType dtype = DType::float32);
Tensor zeros(const Shape& shape, DType dtype = DType::float32);
Tensor ones(const Shape& shape, DType dtype = DType::float32);
/// `count` evenly spaced numbers, both ends included.
Tensor linspace(double start, double stop, Index count, DType dtype = DType::float32);
/// Uniform draws between 0 and 1, and standard normal ones.
Tensor rand(const Shape& shape, Context& context, DType dtype = DType::float32);
Tensor randn(const Shape& shape, Context& context, DType dtype = DType::float32);

/// The most threads that work started from the calling thread uses: OpenMP's setting, which is also
/// the default of EstimateOptions::threads. It changes no result.
void set_threads(Index threads);
Index get_threads();

}  // namespace relent
