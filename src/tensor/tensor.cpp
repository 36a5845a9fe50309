#include "relent/tensor.hpp"

#include <algorithm>
#include <charconv>
#include <ostream>
#include <type_traits>

#include "core/checks.hpp"
#include "core/parallel.hpp"
#include "tensor/chunks.hpp"
#include "tensor/node.hpp"

namespace relent {

using namespace detail;

namespace {

template <class From>
void convert(const From* from, const Tensor& out) {
  with_dtype(out.dtype(), [&]<class To>(To) {
    parallel_for_chunks(out.size(), [&](Index start, Index n) {
      std::transform(from + start, from + start + n, writable<To>(out) + start,
                     [](From x) { return static_cast<To>(x); });
    });
  });
}

}  // namespace

std::string_view to_string(DType dtype) { return dtype == DType::float32 ? "float32" : "float64"; }

Tensor::Tensor(Values values, const Shape& shape, DType dtype) {
  if (size_of(shape) != std::ssize(values)) {
    refuse("a tensor of shape " + format_shape(shape) + " needs " + std::to_string(size_of(shape)) +
           " values, but there are " + std::to_string(values.size()));
  }
  *this = uninitialised(shape, dtype);
  convert(values.data(), *this);
}

void Tensor::refuse_undefined() { refuse("the tensor is undefined"); }

double Tensor::item() const {
  if (size() != 1) {
    refuse("item needs a tensor of one element, but its shape is " + format_shape(shape()));
  }
  return with_dtype(dtype(), [&]<class T>(T) -> double { return *elements<T>(*this); });
}

std::vector<double> Tensor::values() const {
  return with_dtype(dtype(), [&]<class T>(T) {
    return std::vector<double>(elements<T>(*this), elements<T>(*this) + size());
  });
}

template <class T>
std::span<const T> Tensor::data() const {
  const DType asked = std::is_same_v<T, float> ? DType::float32 : DType::float64;
  if (asked != dtype()) {
    refuse("the data are asked for as " + std::string(to_string(asked)) + ", but the tensor is " +
           std::string(to_string(dtype())));
  }
  return {elements<T>(*this), static_cast<std::size_t>(size())};
}

template std::span<const float> Tensor::data<float>() const;
template std::span<const double> Tensor::data<double>() const;

Tensor Tensor::to(DType dtype) const {
  if (dtype == this->dtype()) {
    return *this;
  }
  Tensor out = uninitialised(shape(), dtype);
  with_dtype(this->dtype(), [&]<class T>(T) { convert(elements<T>(*this), out); });
  return with_gradient(std::move(out), *this, [](const Tensor& upstream) { return upstream; });
}

Tensor Tensor::detach() const { return view_of(*this, shape()); }

std::ostream& operator<<(std::ostream& out, const Tensor& tensor) {
  if (!tensor.defined()) {
    return out << "Tensor()";
  }
  constexpr Index most_shown = 20;
  out << "Tensor([";
  with_dtype(tensor.dtype(), [&]<class T>(T) {
    for (Index i = 0; i < std::min(tensor.size(), most_shown); ++i) {
      std::array<char, 32> text{};
      std::to_chars(text.data(), text.data() + text.size() - 1, elements<T>(tensor)[i]);
      out << (i > 0 ? ", " : "") << text.data();
    }
  });
  return out << (tensor.size() > most_shown ? ", ..." : "")
             << "], shape=" << format_shape(tensor.shape())
             << ", dtype=" << to_string(tensor.dtype()) << ")";
}

void set_threads(Index threads) { set_thread_count(threads); }

Index get_threads() { return thread_count(std::nullopt); }

}  // namespace relent
