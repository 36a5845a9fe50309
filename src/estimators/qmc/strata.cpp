#include "estimators/qmc/strata.hpp"

#include <algorithm>
#include <cmath>

#include "divergence/log_ratio.hpp"
#include "math/arrays.hpp"

#include <hwy/foreach_target.h>

#include "math/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline qmc {

void integers_in(const Stratum& stratum, Index n, const double* fractions, double log_weight,
                 double* numbers, double* log_weights) {
  const auto kernel = [=, from = stratum.from, width = stratum.width()](V fraction, Out x,
                                                                        Out weight) HWY_ATTR {
    x = from + hn::Floor(hn::Min(fraction * width, splat(width - 0.5)));
    weight = splat(log_weight);
  };
  transform(n, kernel, fractions, into(numbers), into(log_weights));
}

/// Overwrites the fractions. Each weight gains the factor dx/dt.
void steps_from_middle(double middle, double width, Index n, double* fractions, double log_weight,
                       double* log_weights) {
  const auto kernel = [=](V fraction, Out out, Out weight) HWY_ATTR {
    const V step = (fraction - 0.5) * width;
    out = step;
    weight = log_weight + (middle + step);
  };
  transform(n, kernel, fractions, into(fractions), into(log_weights));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline qmc
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline qmc {

HWY_EXPORT(integers_in);
HWY_EXPORT(steps_from_middle);

StratumBatch::StratumBatch(const Task& task) : edges_(task.pair), columns_(task.formula()) {
  grows_ = {!task.formula().growth(Source::p).is_bounded(),
            !task.formula().growth(Source::q).is_bounded()};
}

void StratumBatch::place(const Stratum& stratum, Index start, Index n, double* fraction,
                         double log_weight) {
  Points points = buffer_.first(start + n);
  double* weight = &log_weight_[start];
  if (stratum.axis == nullptr) {
    HWY_DYNAMIC_DISPATCH(integers_in)
    (stratum, n, fraction, log_weight, points.values().data() + start, weight);
    return;
  }
  const double middle = stratum.from + stratum.width() / 2;
  HWY_DYNAMIC_DISPATCH(steps_from_middle)(middle, stratum.width(), n, fraction, log_weight, weight);
  place_on_axis(*stratum.axis, middle, n, fraction, points.detail_columns()[0], start);
}

void StratumBatch::drop_overflows(Index n) {
  double* log_ratio = log_p_;
  double* log_mass = log_q_;
  for (Index i = 0; i < n; ++i) {
    // With more mass than this, an overflow of the ratio is all but one of the divergence.
    if (std::isinf(log_ratio[i]) && grows_[log_ratio[i] > 0 ? 0 : 1] && log_mass[i] < -40) {
      dropped_.set(i);
      log_ratio[i] = 0;
      log_mass[i] = -infinity;
    }
  }
}

std::span<ScaledValues> StratumBatch::evaluate(Index n) {
  bool may_overflow = false;
  const Points points = buffer_.first(n);
  for (const Source source : sources) {
    const std::span<double> log_density = (source == Source::p ? log_p_ : log_q_).first(n);
    edges_.log_density(source, points, log_density);
    const double sum = weighted_sum(n, log_density.data(), 1);
    may_overflow = may_overflow || (sum == -infinity && grows_[static_cast<int>(opposite(source))]);
    if (!(sum < infinity)) {
      for (Index i = 0; i < n; ++i) {
        if (!(log_density[i] < infinity)) {
          refuse_log_density(source, log_density[i], points, i, "");
        }
      }
    }
  }
  compare_densities(n, log_p_, log_q_, log_weight_, log_p_, log_q_);
  dropped_.reset();
  if (may_overflow) {
    drop_overflows(n);
  }
  return columns_.pointwise(n, log_p_, log_q_);
}

}  // namespace relent::detail::inline qmc
#endif
