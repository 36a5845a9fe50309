#include "estimators/qmc/strata.hpp"

#include <algorithm>
#include <cmath>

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

StratumBatch::StratumBatch(const Task& task) : ratios_(task, true), columns_(task.formula()) {}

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

std::span<ScaledValues> StratumBatch::evaluate(Index n) {
  ratios_.evaluate(buffer_.first(n), log_weight_);
  return columns_.pointwise(n, ratios_.log_ratio(), ratios_.log_mass());
}

}  // namespace relent::detail::inline qmc
#endif
