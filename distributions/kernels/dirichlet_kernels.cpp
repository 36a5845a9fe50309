// A draw is gammas over their sum. On the simplex the density is in proportion to the product of
// gamma densities of any one rate, and with the sum of the alphas as that rate each peaks near its
// coordinate's mean, so large alphas do not cancel.
#include "distributions/kernels/dirichlet_kernels.hpp"

#include <algorithm>
#include <cmath>

#include "core/compensated_sum.hpp"
#include "distributions/kernels/gamma_sampler.hpp"
#include "math/batch.hpp"
#include "math/special/functions.hpp"
#include "math/special/incomplete.hpp"

#include <hwy/foreach_target.h>

#include "distributions/kernels/density-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline kernels {
namespace {

HWY_INLINE void add_to(Index n, const double* terms, double* sums) {
  transform(
      n, [](V term, V before, Out after) HWY_ATTR { after = before + term; }, terms, sums,
      into(sums));
}

}  // namespace

void divide_by_sum(std::span<Column> columns, Index n) {
  Batch sums;
  std::fill_n(sums + 0, n, 0.0);
  for (const Column& column : columns) {
    add_to(n, column.x, sums);
  }
  transform(
      n, [](V sum, Out inverse) HWY_ATTR { inverse = 1 / sum; }, sums, into(sums));
  for (const Column& column : columns) {
    transform(
        n, [](V part, V inverse, Out share) HWY_ATTR { share = part * inverse; }, column.x, sums,
        into(column.x));
  }
}

/// As `divide_by_sum`, but from the logarithms in `log_offset`, into points anchored at 0.
void divide_logs_by_sum(std::span<Column> columns, Index n) {
  Batch greatest;
  std::fill_n(greatest + 0, n, -infinity);
  for (const Column& column : columns) {
    transform(
        n, [](V part, V before, Out after) HWY_ATTR { after = hn::Max(before, part); },
        column.log_offset, greatest, into(greatest));
  }
  Batch sums;
  std::fill_n(sums + 0, n, 0.0);
  const auto rescale = [](V log_part, V log_unit, V before, Out part, Out after) HWY_ATTR {
    const V scaled = exp(log_part - log_unit);
    part = scaled;
    after = before + scaled;
  };
  for (const Column& column : columns) {
    transform(n, rescale, column.log_offset, greatest, sums, into(column.x), into(sums));
  }
  Batch log_sums;
  const auto invert = [](V sum, Out inverse, Out log_sum) HWY_ATTR {
    inverse = 1 / sum;
    log_sum = log_of_normal(sum);
  };
  transform(n, invert, sums, into(sums), into(log_sums));
  const auto share = [](V part, V log_part, V log_unit, V inverse, V log_sum, Out x, Out origin,
                        Out offset, Out log_offset) HWY_ATTR {
    x = part * inverse;
    origin = splat(0);
    offset = part * inverse;
    log_offset = (log_part - log_unit) - log_sum;
  };
  for (const Column& column : columns) {
    transform(n, share, column.x, column.log_offset, greatest, sums, log_sums, into(column.x),
              into(column.origin), into(column.offset), into(column.log_offset));
  }
}

void add_gamma_factor(Index n, double alpha, double rate, const double* xs, const double* log_xs,
                      double* sums) {
  const auto kernel = [=](V x, V log_x, V before, Out after) HWY_ATTR {
    after = before + inside(x, mul_add(x, -rate, log_power(alpha - 1, log_x)));
  };
  transform(n, kernel, xs, log_xs, sums, into(sums));
}

void confine_to_simplex(std::span<const Column> columns, Index n, double* log_densities) {
  Batch sums;
  std::fill_n(sums + 0, n, -1.0);
  for (const Column& column : columns) {
    add_to(n, column.x, sums);
  }
  const auto kernel = [](V excess, V before, Out after) HWY_ATTR {
    after = select(hn::AndNot(hn::IsNaN(before), hn::Abs(excess) <= simplex_tolerance), before,
                   -infinity);
  };
  transform(n, kernel, sums, log_densities, into(log_densities));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline kernels
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline kernels {
namespace {

HWY_EXPORT(divide_by_sum);
HWY_EXPORT(divide_logs_by_sum);
HWY_EXPORT(add_gamma_factor);
HWY_EXPORT(confine_to_simplex);

/// From here a gamma's skewness, 2e-8, is about what rounding its draws would cost.
constexpr double normal_shape = 1e16;

}  // namespace

DirichletKernels::DirichletKernels(const std::vector<double>& alpha)
    : min_alpha_(*std::min_element(alpha.begin(), alpha.end())),
      max_alpha_(*std::max_element(alpha.begin(), alpha.end())) {
  CompensatedSum sum;
  for (const double a : alpha) {
    sum.add(a);
  }
  total_ = sum.value();
  sum.add(-total_);
  const double total_error = sum.value();
  rate_ = max_alpha_ < concentrated_shape ? 0 : total_;

  CompensatedSum constant;
  constant.add(rate_ == 0 ? log_gamma(total_) : -gamma_log_peak(total_));
  for (const double a : alpha) {
    Coordinate& coordinate = coordinates_.emplace_back(Coordinate{a, {}});
    if (a < concentrated_shape) {
      constant.add((rate_ == 0 ? 0 : a * std::log(rate_)) - log_gamma(a));
    } else {
      const double mean = a / total_;
      coordinate.mean.emplace(edge_, mean,
                              (std::fma(-mean, total_, a) - mean * total_error) / total_);
      constant.add(gamma_log_peak(a) - std::log(mean));
    }
  }
  log_constant_ = constant.value();
}

bool DirichletKernels::needs_logs() const { return min_alpha_ < 1 || max_alpha_ >= normal_shape; }

std::optional<double> DirichletKernels::gamma_shape(Index coordinate) const {
  // Below this even the logarithms overflow, and only the alphas' ratios can show in a draw.
  const double lift = std::max(1.0, 1e-300 / max_alpha_);
  const double a = coordinates_[coordinate].alpha;
  return a < normal_shape ? std::optional(lift * a) : std::nullopt;
}

void DirichletKernels::draw(RandomStream& stream, Points& out) const {
  for (Index i = 0; i < out.dimension(); ++i) {
    const Column& column = out.detail_columns()[i];
    if (const std::optional<double> shape = gamma_shape(i)) {
      draw_standard_gamma(*shape, stream, out.size(), column.x,
                          needs_logs() ? column.log_offset : nullptr);
    } else {
      stream.normal(out.values(i));
    }
  }
  normalise(out);
}

void DirichletKernels::compose(Points& points) const {
  if (needs_logs()) {
    Batch z;
    Batch log_z;
    for (const Column& column : points.detail_columns()) {
      edge_.measure(column, points.size(), z, log_z);
      std::copy_n(log_z + 0, points.size(), column.log_offset);
    }
  }
  normalise(points);
}

void DirichletKernels::normalise(Points& out) const {
  for (Column& column : out.detail_columns()) {
    column.form = needs_logs() ? Column::Form::anchored_with_log : Column::Form::plain;
  }
  if (max_alpha_ >= normal_shape) {
    normalise_about_mean(out);
  } else if (needs_logs()) {
    HWY_DYNAMIC_DISPATCH(divide_logs_by_sum)(out.detail_columns(), out.size());
  } else {
    HWY_DYNAMIC_DISPATCH(divide_by_sum)(out.detail_columns(), out.size());
  }
}

// The huge gammas and the sum are held as relative deviations from their means.
void DirichletKernels::normalise_about_mean(Points& out) const {
  const Index n = out.size();
  Batch sum_deviation;
  std::fill_n(sum_deviation + 0, n, 0.0);
  for (Index i = 0; i < out.dimension(); ++i) {
    const Column& column = out.detail_columns()[i];
    const double a = coordinates_[i].alpha;
    const double root = std::sqrt(a);
    for (Index k = 0; k < n; ++k) {
      sum_deviation[k] += (a < normal_shape ? column.x[k] - a : column.x[k] * root) / total_;
    }
  }
  const double log_total = std::log(total_);
  Batch z;
  Batch log_z;
  for (Index i = 0; i < out.dimension(); ++i) {
    Column& column = out.detail_columns()[i];
    const auto& [a, mean] = coordinates_[i];
    if (mean && a >= normal_shape) {
      for (Index k = 0; k < n; ++k) {
        z[k] = (column.x[k] / std::sqrt(a) - sum_deviation[k]) / (1 + sum_deviation[k]);
      }
      mean->place(n, z, column);
    } else {
      for (Index k = 0; k < n; ++k) {
        z[k] = column.x[k] / total_ / (1 + sum_deviation[k]);
        log_z[k] = column.log_offset[k] - log_total - std::log1p(sum_deviation[k]);
      }
      edge_.place(n, z, log_z, column);
    }
  }
}

void DirichletKernels::log_density(const Points& points, double* out) const {
  const Index n = points.size();
  std::fill_n(out, n, log_constant_);
  Batch x;
  Batch log_x;
  for (Index i = 0; i < points.dimension(); ++i) {
    const Column& column = points.detail_columns()[i];
    const auto& [a, mean] = coordinates_[i];
    if (mean) {
      mean->add_log_factor(a, column, n, out);
    } else {
      edge_.measure(column, n, x, log_x);
      HWY_DYNAMIC_DISPATCH(add_gamma_factor)(n, a, rate_, x, log_x, out);
    }
  }
  HWY_DYNAMIC_DISPATCH(confine_to_simplex)(points.detail_columns(), n, out);
}

}  // namespace relent::detail::inline kernels
#endif
