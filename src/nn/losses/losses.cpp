#include "relent/nn/losses.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "core/checks.hpp"
#include "core/text.hpp"
#include "engine/result.hpp"
#include "relent/operations.hpp"
#include "tensor/broadcast.hpp"
#include "tensor/chunks.hpp"
#include "tensor/node.hpp"

namespace relent::nn {

using namespace detail;

namespace {

void require_target_shape(std::string_view loss, const Tensor& output, const Tensor& target,
                          const Shape& wanted) {
  if (target.shape() != wanted) {
    refuse(std::string(loss) + ": an output of shape " + format_shape(output.shape()) +
           " needs a target of shape " + format_shape(wanted) + ", but it has " +
           format_shape(target.shape()));
  }
}

void require_reducible(std::string_view loss, const Tensor& terms, Reduction reduction) {
  if (checked(reduction) == Reduction::mean && terms.size() == 0) {
    refuse(std::string(loss) + ": there is no mean of the empty shape " +
           format_shape(terms.shape()));
  }
}

/// (a - b) * factor, as a constant.
Tensor scaled_difference(const Tensor& a, const Tensor& b, double factor) {
  Tensor out = uninitialised_like(a);
  with_dtype(a.dtype(), [&]<class T>(T) {
    parallel_for_chunks(a.size(), [=, x = elements<T>(a), y = elements<T>(b),
                                   to = writable<T>(out)](Index start, Index n) {
#pragma omp simd
      for (Index i = start; i < start + n; ++i) {
        to[i] = static_cast<T>((double{x[i]} - y[i]) * factor);
      }
    });
  });
  return out;
}

/// The sum of squared differences over `divisor`, as one node, for two tensors of one dtype.
Tensor squared_distance(const Tensor& a, const Tensor& b, double divisor) {
  const double total = with_dtype(a.dtype(), [&]<class T>(T) {
    return sum_over_chunks(a.size(),
                           [x = elements<T>(a), y = elements<T>(b)](Index start, Index n) {
                             double sum = 0;
                             for (Index i = start; i < start + n; ++i) {
                               const double difference = double{x[i]} - y[i];
                               sum += difference * difference;
                             }
                             return sum;
                           });
  });
  Tensor out = full({}, total / divisor, a.dtype());
  return record(std::move(out), {a, b}, [divisor](const Tensor& upstream, Inputs pair) {
    const double factor = 2 * upstream.item() / divisor;
    const auto gradient = [&](const Tensor& x, const Tensor& other) {
      return x.requires_grad() ? scaled_difference(x, other, factor) : Tensor();
    };
    return std::array{gradient(pair[0], pair[1]), gradient(pair[1], pair[0])};
  });
}

Tensor reduced(std::string_view loss, const Tensor& terms, Reduction reduction) {
  require_reducible(loss, terms, reduction);
  return reduction == Reduction::none  ? terms
         : reduction == Reduction::sum ? sum(terms)
                                       : mean(terms);
}

}  // namespace

Tensor mse_loss(const Tensor& output, const Tensor& target, Reduction reduction) {
  require_target_shape("mse_loss", output, target, output.shape());
  require_reducible("mse_loss", output, reduction);
  if (reduction == Reduction::none) {
    return relent::square(output - target);
  }
  const DType dtype = wider(output.dtype(), target.dtype());
  const Index divisor = reduction == Reduction::mean ? output.size() : 1;
  return squared_distance(output.to(dtype), target.to(dtype), static_cast<double>(divisor));
}

Tensor gaussian_nll_loss(const Tensor& output, const Tensor& target, const Tensor& variance,
                         Reduction reduction) {
  constexpr std::string_view name = "gaussian_nll_loss";
  require_target_shape(name, output, target, output.shape());
  if (!broadcasts_to(variance.shape(), output.shape())) {
    refuse(std::string(name) + ": the variance's shape " + format_shape(variance.shape()) +
           " does not broadcast to the output's, " + format_shape(output.shape()));
  }
  for (const double value : variance.values()) {
    // NaN passes, as it does through every operation.
    if (value <= 0) {
      refuse_value(name, "variance", "positive", value);
    }
  }
  const Tensor scaled_error = relent::square(output - target) / variance;
  return reduced(name, 0.5 * (scaled_error + (log(variance) + std::log(2 * std::numbers::pi))),
                 reduction);
}

Tensor cross_entropy(const Tensor& logits, const Tensor& target, Reduction reduction) {
  constexpr std::string_view name = "cross_entropy";
  if (logits.ndim() == 0) {
    refuse("cross_entropy: the logits need an axis of classes, but their shape is ()");
  }
  require_target_shape(name, logits, target, {logits.shape().begin(), logits.shape().end() - 1});
  const Index classes = logits.shape().back();
  std::vector<Index> positions;
  positions.reserve(target.size());
  for (const double label : target.values()) {
    if (!(label >= 0 && label < static_cast<double>(classes) && label == std::floor(label))) {
      refuse_value(name, "a target", "a whole number from 0 to " + std::to_string(classes - 1),
                   label);
    }
    positions.push_back(std::ssize(positions) * classes + static_cast<Index>(label));
  }
  const Tensor chosen = take(reshape(log_softmax(logits), {logits.size()}), positions);
  return reduced(name, -reshape(chosen, target.shape()), reduction);
}

LpLoss::LpLoss(double ord, Axes dim, Reduction reduction)
    : ord_(ord), dim_(std::move(dim)), reduction_(checked(reduction)) {
  if (std::isnan(ord)) {
    refuse_value("LpLoss", "ord", "a number", ord);
  }
}

Tensor LpLoss::operator()(const Tensor& x, const Tensor& y, Reduction reduction) const {
  require_target_shape("LpLoss", x, y, x.shape());
  const Tensor sizes = abs(x - y);
  Tensor norms;
  if (std::isinf(ord_)) {
    norms = ord_ > 0 ? max(sizes, dim_) : min(sizes, dim_);
  } else if (ord_ == 0) {
    std::vector<double> flags = sizes.values();
    std::ranges::for_each(flags, [](double& size) { size = size == 0 ? 0 : 1; });
    norms = sum(Tensor(flags, sizes.shape(), sizes.dtype()), dim_);
  } else {
    // The relu gives a norm of 0 the gradient 0, in place of the root's infinite one.
    norms = power(relu(sum(ord_ == 2 ? relent::square(sizes) : power(relu(sizes), ord_), dim_)),
                  1 / ord_);
  }
  require_reducible("LpLoss", norms, reduction);
  return reduction == Reduction::none  ? norms
         : reduction == Reduction::sum ? sum(norms)
                                       : mean(norms);
}

}  // namespace relent::nn
