// The divergences between normals, on tensors.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "core/checks.hpp"
#include "engine/result.hpp"
#include "math/batch.hpp"
#include "math/constants.hpp"
#include "nn/losses/gaussian_kernels.hpp"
#include "relent/nn/divergences.hpp"
#include "relent/operations.hpp"
#include "tensor/broadcast.hpp"
#include "tensor/chunks.hpp"
#include "tensor/node.hpp"

namespace relent {

using namespace detail;

namespace {

constexpr std::size_t arity = 4;
constexpr std::array<const char*, arity> names{"posterior_mu", "posterior_sigma", "prior_mu",
                                               "prior_sigma"};

template <class T>
using BatchBuffer = std::array<T, batch_size>;

/// Reads a tensor a batch at a time. A single element, times `factor`, stands for all.
template <class T>
class Reader {
 public:
  Reader(const Tensor& tensor, Index count, double factor = 1)
      : values_(elements<T>(tensor)), repeats_(tensor.size() == 1) {
    if (repeats_) {
      std::fill_n(repeated_.begin(), std::min(count, batch_size),
                  static_cast<T>(factor * values_[0]));
    }
  }

  [[nodiscard]] const T* from(Index start) const {
    return repeats_ ? repeated_.data() : values_ + start;
  }

 private:
  const T* values_;
  bool repeats_;
  alignas(64) BatchBuffer<T> repeated_;
};

template <class T>
class PairReader {
 public:
  PairReader(const std::vector<Tensor>& operands, Index count)
      : readers_{{operands[0], count},
                 {operands[1], count},
                 {operands[2], count},
                 {operands[3], count}} {}

  [[nodiscard]] GaussianPair<const T*> from(Index start) const {
    return {readers_.p_mu.from(start), readers_.p_sigma.from(start), readers_.q_mu.from(start),
            readers_.q_sigma.from(start)};
  }

 private:
  GaussianPair<Reader<T>> readers_;
};

void require_valid(std::string_view owner, const std::vector<Tensor>& inputs) {
  for (std::size_t k = 0; k < arity; ++k) {
    for (const double value : inputs[k].values()) {
      (k % 2 == 1 ? require_positive : require_finite)(owner, names[k], value);
    }
  }
}

/// One call of a closed form, which is also its backward function.
class ClosedForm {
 public:
  ClosedForm(std::string_view owner, const std::vector<Tensor>& inputs, double alpha,
             Reduction reduction)
      : owner_(owner), inputs_(inputs), alpha_(alpha), reduction_(checked(reduction)) {
    for (const Tensor& input : inputs) {
      shape_ = broadcast_shape(owner, shape_, input.shape());
      dtype_ = wider(dtype_, input.dtype());
    }
    count_ = size_of(shape_);
    if (reduction == Reduction::mean && count_ == 0) {
      refuse(std::string(owner) + ": there is no mean of the empty shape " + format_shape(shape_));
    }
    const NoGrad no_grad;
    for (const Tensor& input : inputs) {
      operands_.push_back(input.size() == 1 ? input.to(dtype_)
                                            : broadcast_to(input.to(dtype_), shape_));
    }
  }

  /// A sum that is recorded keeps its gradients, which saves reading the inputs a second time.
  [[nodiscard]] Tensor value() {
    return with_dtype(dtype_, [&]<class T>(T) {
      const bool keeps = reduction_ != Reduction::none && count_ > 0 && should_record(inputs_);
      const double total = keeps ? sum_saving_gradients<T>() : not_a_number;
      return std::isnan(total) ? value_in<T>() : full({}, total, dtype_);
    });
  }

  std::vector<Tensor> operator()(const Tensor& upstream) const {
    if (saved_grads_.empty()) {
      return with_dtype(dtype_, [&]<class T>(T) { return gradients_in<T>(upstream); });
    }
    std::vector<Tensor> grads = saved_grads_;
    for (Tensor& each : grads) {
      if (each.defined() && upstream.item() != 1) {
        each = each * upstream.item();
      }
    }
    return grads;
  }

 private:
  [[nodiscard]] double weight() const {
    return reduction_ == Reduction::mean ? 1 / static_cast<double>(count_) : 1;
  }

  template <class T>
  [[nodiscard]] Tensor value_in() const {
    const Tensor each = reduction_ == Reduction::none ? uninitialised(shape_, dtype_) : Tensor();
    const PairReader<T> pairs(operands_, count_);
    const double total = sum_over_chunks(count_, [&](Index first, Index size) {
      alignas(64) BatchBuffer<T> scratch;
      double sum = 0;
      for_each_piece(size, batch_size, [&](Index offset, Index n) {
        const Index start = first + offset;
        T* out = each.defined() ? writable<T>(each) + start : scratch.data();
        const GaussianPair<const T*> batch = pairs.from(start);
        const double plain =
            each.defined() ? not_a_number
                           : gaussian_geometric_js_fast_sum(n, batch, alpha_, weight(), nullptr);
        sum +=
            std::isnan(plain) ? gaussian_geometric_js_sum(n, batch, alpha_, weight(), out) : plain;
      });
      return sum;
    });
    if (std::isnan(total) || count_ == 0) {
      require_valid(owner_, inputs_);
    }
    return each.defined() ? each : full({}, total, dtype_);
  }

  /// NaN, with nothing kept, for magnitudes at which a gradient could overflow before its scaling.
  template <class T>
  double sum_saving_gradients() {
    std::vector<double> sums(divide_up(count_, grain_size));
    std::vector<Tensor> grads =
        gradients_from<T>([&](Index start, Index n, const auto& pairs, const auto& out) {
          sums[start / grain_size] +=
              gaussian_geometric_js_fast_sum(n, pairs, alpha_, weight(), &out);
        });
    const double total = sum_of_chunk_sums(sums);
    if (!std::isnan(total)) {
      saved_grads_ = std::move(grads);
    }
    return total;
  }

  template <class T>
  [[nodiscard]] std::vector<Tensor> gradients_in(const Tensor& upstream) const {
    const Reader<T> factors(upstream, count_, weight());
    return gradients_from<T>([&](Index start, Index n, const auto& pairs, const auto& out) {
      gaussian_geometric_js_partials(n, pairs, alpha_, factors.from(start), out);
    });
  }

  /// `partials(start, n, pairs, out)` writes the partial derivatives of a batch.
  template <class T, class Partials>
  [[nodiscard]] std::vector<Tensor> gradients_from(const Partials& partials) const {
    // An input of one element gets a sum for each chunk, and any other an element for each term.
    std::array<std::vector<double>, arity> sums;
    std::vector<Tensor> grads(arity);
    for (std::size_t k = 0; k < arity; ++k) {
      if (inputs_[k].requires_grad() && inputs_[k].size() == 1) {
        sums[k].resize(divide_up(count_, grain_size));
      } else if (inputs_[k].requires_grad()) {
        grads[k] = uninitialised(shape_, dtype_);
      }
    }
    const PairReader<T> pairs(operands_, count_);
    parallel_for_chunks(count_, [&](Index first, Index size) {
      alignas(64) std::array<BatchBuffer<T>, arity> scratch;
      for_each_piece(size, batch_size, [&](Index offset, Index n) {
        const Index start = first + offset;
        const auto to = [&](std::size_t k) {
          return grads[k].defined() ? writable<T>(grads[k]) + start : scratch[k].data();
        };
        partials(start, n, pairs.from(start), GaussianPair<T*>{to(0), to(1), to(2), to(3)});
        for (std::size_t k = 0; k < arity; ++k) {
          if (!sums[k].empty()) {
            sums[k][first / grain_size] += std::accumulate(to(k), to(k) + n, 0.0);
          }
        }
      });
    });
    for (std::size_t k = 0; k < arity; ++k) {
      if (grads[k].defined()) {
        grads[k] = sum_to(std::move(grads[k]), inputs_[k].shape());
      } else if (inputs_[k].requires_grad()) {
        grads[k] = full(inputs_[k].shape(), sum_of_chunk_sums(sums[k]), DType::float64);
      }
    }
    return grads;
  }

  std::string_view owner_;
  std::vector<Tensor> inputs_;
  /// The inputs in the result's dtype, each with one element or with `shape_`.
  std::vector<Tensor> operands_;
  /// The gradients for an upstream of 1, or nothing.
  std::vector<Tensor> saved_grads_;
  double alpha_;
  Reduction reduction_;
  Shape shape_;
  Index count_ = 0;
  DType dtype_ = DType::float32;
};

Tensor between_normals(std::string_view owner, std::vector<Tensor> inputs, double alpha,
                       Reduction reduction) {
  ClosedForm form(owner, inputs, alpha, reduction);
  Tensor out = form.value();
  return record(std::move(out), std::move(inputs), std::move(form));
}

}  // namespace

Tensor gaussian_kullback_leibler_divergence(const Tensor& posterior_mu,
                                            const Tensor& posterior_sigma, const Tensor& prior_mu,
                                            const Tensor& prior_sigma, Reduction reduction) {
  return between_normals("gaussian_kullback_leibler_divergence",
                         {posterior_mu, posterior_sigma, prior_mu, prior_sigma}, 0, reduction);
}

Tensor geometric_jensen_shannon_divergence(const Tensor& posterior_mu,
                                           const Tensor& posterior_sigma, const Tensor& prior_mu,
                                           const Tensor& prior_sigma, double alpha,
                                           Reduction reduction) {
  constexpr std::string_view owner = "geometric_jensen_shannon_divergence";
  return between_normals(owner, {posterior_mu, posterior_sigma, prior_mu, prior_sigma},
                         require_probability(owner, "alpha", alpha), reduction);
}

}  // namespace relent
