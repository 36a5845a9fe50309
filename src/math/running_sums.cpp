#include "math/running_sums.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include <hwy/foreach_target.h>

#include "math/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline math {

double products_kernel(Index n, const double* a, double mean_a, const double* b, double mean_b) {
  const auto step = [=](V total, V u, V v)
                        HWY_ATTR { return mul_add(u - mean_a, v - mean_b, total); };
  return accumulate(n, step, a, b);
}

/// The mean and the sum of squares about it, in one pass. That is centred on the first value, so
/// that equal values have exactly that mean.
std::pair<double, double> summary_kernel(Index n, const double* x) {
  const double first = std::isfinite(x[0]) ? x[0] : 0;
  V sums[4] = {splat(0), splat(0), splat(0), splat(0)};
  V squares[4] = {splat(0), splat(0), splat(0), splat(0)};
  Index i = 0;
  for (; i + 4 * lanes <= n; i += 4 * lanes) {
    HWY_UNROLL(4)
    for (Index k = 0; k < 4; ++k) {
      const V step = load(x + i + k * lanes) - first;
      sums[k] = sums[k] + step;
      squares[k] = mul_add(step, step, squares[k]);
    }
  }
  double sum = sum_of_lanes((sums[0] + sums[1]) + (sums[2] + sums[3]));
  double about_first = sum_of_lanes((squares[0] + squares[1]) + (squares[2] + squares[3]));
  for (; i < n; ++i) {
    sum += x[i] - first;
    about_first += (x[i] - first) * (x[i] - first);
  }
  const double shift = sum / static_cast<double>(n);
  const double mean = first + shift;
  const double about_mean = about_first - sum * shift;
  // If the first value is an outlier, that difference has lost digits.
  return {mean, about_mean >= about_first / 16 ? about_mean : products_kernel(n, x, mean, x, mean)};
}

}  // namespace relent::detail::HWY_NAMESPACE::inline math
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline math {

HWY_EXPORT(summary_kernel);
HWY_EXPORT(products_kernel);

RunningSums::RunningSums(Index n, std::span<const ScaledValues> columns)
    : count_(n), columns_(static_cast<int>(columns.size())) {
  const auto products = [&](int a, int b) {
    return HWY_DYNAMIC_DISPATCH(products_kernel)(n, columns[a].values, mean_[a], columns[b].values,
                                                 mean_[b]);
  };
  for (int a = 0; a < columns_; ++a) {
    const std::span values(columns[a].values, n);
    const auto summarise = [&] {
      std::tie(mean_[a], products_[slot(a, a)]) =
          HWY_DYNAMIC_DISPATCH(summary_kernel)(n, values.data());
    };
    log_scale_[a] = columns[a].log_scale;
    summarise();
    // Below these, no number of merges can overflow.
    if (!(std::abs(mean_[a]) < 0x1p400 && products_[slot(a, a)] < 0x1p800)) {
      constexpr int shift = 624;
      for (double& value : values) {
        value = std::ldexp(value, -shift);
      }
      log_scale_[a] += shift * log_two;
      summarise();
    }
    for (int b = 0; b < a; ++b) {
      products_[slot(a, b)] = products(a, b);
    }
  }
}

void RunningSums::rescale(int column, double log_scale) {
  const double factor = std::exp(log_scale_[column] - log_scale);
  if (std::isfinite(mean_[column])) {
    mean_[column] *= factor;
  }
  for (int other = 0; other < columns_; ++other) {
    products_[slot(column, other)] *= factor;
  }
  products_[slot(column, column)] *= factor;
  log_scale_[column] = log_scale;
}

void RunningSums::merge(const RunningSums& later) {
  if (count_ == 0 || later.count_ == 0) {
    *this = count_ == 0 ? later : *this;
    return;
  }
  if (log_scale_ != later.log_scale_) {
    RunningSums aligned = later;
    for (int a = 0; a < columns_; ++a) {
      const bool ours_is_smaller = log_scale_[a] < later.log_scale_[a];
      if (log_scale_[a] != later.log_scale_[a]) {
        (ours_is_smaller ? *this : aligned)
            .rescale(a, std::max(log_scale_[a], later.log_scale_[a]));
      }
    }
    merge(aligned);
    return;
  }
  const double share =
      static_cast<double>(later.count_) / static_cast<double>(count_ + later.count_);
  std::array<double, max_columns> step{};
  for (int a = 0; a < columns_; ++a) {
    step[a] = later.mean_[a] - mean_[a];
    mean_[a] += std::isfinite(step[a]) ? step[a] * share : later.mean_[a];
    for (int b = 0; b <= a; ++b) {
      products_[slot(a, b)] +=
          later.products_[slot(a, b)] + step[a] * step[b] * share * static_cast<double>(count_);
    }
  }
  count_ += later.count_;
}

}  // namespace relent::detail::inline math
#endif
