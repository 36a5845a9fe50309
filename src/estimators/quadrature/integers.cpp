// Sums over the supports of a discrete univariate pair.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "estimators/partition/peaks.hpp"
#include "estimators/partition/quantile_grid.hpp"
#include "estimators/quadrature/domains.hpp"
#include "estimators/quadrature/node_values.hpp"

namespace relent::detail::inline quadrature {
namespace {

// A closed subinterval is the whole numbers in [from, to). An open one starts at `from`, and `to`
// is the length of its next stretch. A short subinterval is summed term by term. A long one has a
// power of two as its length, and is extrapolated from trapezoid sums at this many strides.
constexpr int levels = 6;
constexpr Index strides = Index{1} << (levels - 1);
constexpr auto longest_short = static_cast<double>(batch_size);
// Beyond this many terms even masses that are not known to be smooth are seen in strides.
constexpr double most_rough_terms = 0x1p25;

using Row = std::array<double, strides + 1>;

/// By Euler and Maclaurin, a trapezoid sum is a series in the square of its stride. These weights
/// extrapolate the `count` finest of the sums at stride, 2 stride, 4 stride ... to the stride 1.
Row extrapolating_weights(double stride, int count) {
  Row weights{};
  const double target = 1 / (stride * stride);
  for (int level = 0; level < count; ++level) {
    double share = stride * std::ldexp(1, level);
    for (int other = 0; other < count; ++other) {
      const double node = std::ldexp(1, 2 * other);
      share *= other == level ? 1 : (target - node) / (std::ldexp(1, 2 * level) - node);
    }
    for (Index i = 0; i <= strides; i += Index{1} << level) {
      weights[i] += i == 0 || i == strides ? share / 2 : share;
    }
  }
  weights.front() += 0.5;
  weights.back() -= 0.5;
  return weights;
}

class IntegerSum {
 public:
  explicit IntegerSum(const Task& task)
      : task_(task),
        supports_{task.pair.p.support_set(0), task.pair.q.support_set(0)},
        buffer_(1),
        values_(task) {
    std::fill_n(static_cast<double*>(zeros_), batch_size, 0.0);
    std::fill_n(static_cast<double*>(ones_), batch_size, 1.0);
    for (const Source source : sources) {
      for (const Model* leaf : flattened_components(task.pair[source])) {
        add_breakpoints(*leaf);
      }
    }
    add_integer_peaks(task, breakpoints_);
  }

  PairEstimate run() {
    std::vector<Subinterval> subintervals;
    for (std::size_t i = 1; i < breakpoints_.size(); ++i) {
      cover(breakpoints_[i - 1], breakpoints_[i], subintervals);
    }
    extend(breakpoints_.front(), -1, 64, subintervals);
    extend(breakpoints_.back(), 1, 64, subintervals);
    return refine_until_done(task_, std::move(subintervals),
                             [this](const auto& worst) { return refined(worst); });
  }

 private:
  void add_breakpoints(const Model& leaf) {
    const std::vector<Point> quantiles = quantile_grid(leaf);
    for (const Point& quantile : quantiles) {
      if (std::isfinite(quantile.x())) {
        breakpoints_.push_back(std::floor(quantile.x()));
      }
    }
    const Interval bounds = leaf.support_of(0).value_or(Interval{-infinity, infinity});
    for (const double edge : {bounds.lower, bounds.upper + 1}) {
      if (std::isfinite(edge)) {
        breakpoints_.push_back(edge);
      }
    }
    if (!leaf.has_smooth_masses()) {
      const double middle = std::floor(quantiles[quantiles.size() / 2].x());
      const bool is_bounded = bounds.upper - bounds.lower < most_rough_terms;
      const double radius = most_rough_terms / 32;
      rough_.push_back(is_bounded ? bounds : Interval{middle - radius, middle + radius});
    }
  }

  [[nodiscard]] bool has_mass(double from, double to) const {
    const Interval around{from - 0.5, to - 0.5};
    return may_have_mass(supports_[0], around) || may_have_mass(supports_[1], around);
  }

  [[nodiscard]] bool is_rough(double from, double to) const {
    return std::any_of(rough_.begin(), rough_.end(),
                       [=](const Interval& part) { return from <= part.upper && part.lower < to; });
  }

  void evaluate(double from, double stride, Index n) {
    Points points = buffer_.first(n);
    const std::span<double> x = points.values();
    for (Index i = 0; i < n; ++i) {
      x[i] = from + stride * static_cast<double>(i);
    }
    values_.evaluate(points, zeros_);
  }

  Subinterval term_by_term(double from, double to) {
    const auto n = static_cast<Index>(to - from);
    evaluate(from, 1, n);
    Subinterval subinterval{.from = from, .to = to, .can_be_refined = false};
    for (const std::size_t k : values_.integrals()) {
      subinterval.integrals[k] = values_.sum(k, 0, ones_.first(n));
    }
    return subinterval;
  }

  Subinterval in_strides(double from, double to) {
    const double stride = (to - from) / strides;
    evaluate(from, stride, strides + 1);
    const Row weights = extrapolating_weights(stride, levels);
    Row error_weights = extrapolating_weights(stride, levels - 2);
    std::transform(error_weights.begin(), error_weights.end(), weights.begin(),
                   error_weights.begin(), std::minus<>());
    Subinterval subinterval{.from = from,
                            .to = to,
                            .can_be_refined = from + stride / 2 != from && to - stride / 2 != to};
    for (const std::size_t k : values_.integrals()) {
      PartialIntegral& integral = subinterval.integrals[k] = values_.sum(k, 0, weights);
      if (integral.is_blurred) {
        continue;
      }
      // Until the coarse sums resolve the terms, the two extrapolations share most of their error.
      integral.error +=
          256 * std::abs(std::inner_product(error_weights.begin(), error_weights.end(),
                                            values_.values(k), 0.0));
      if (integral.log_scale != 0) {
        // Some weights are negative, but the logarithm of this sum may be taken.
        integral.value = std::abs(integral.value);
      }
      if (!std::isfinite(integral.value)) {
        integral = {.value = std::abs(values_.sum(k, 0, ones_.first(strides + 1)).value)};
      }
    }
    return subinterval;
  }

  /// A strided subinterval sees both of its ends, so the fall of a peak beside a breakpoint shows
  /// in its error.
  void cover(double from, double to, std::vector<Subinterval>& subintervals) {
    for (std::vector<Interval> pending{{from, to}}; !pending.empty();) {
      const auto [lower, upper] = pending.back();
      pending.pop_back();
      if (!(lower < upper) || !has_mass(lower, upper)) {
        continue;
      }
      const double length = upper - lower;
      const double power = std::ldexp(1, std::ilogb(length));
      const double cut = lower + (power < length ? power : power / 2);
      if (length <= longest_short) {
        subintervals.push_back(term_by_term(lower, upper));
      } else if (cut <= lower || cut >= upper || (power == length && !is_rough(lower, upper))) {
        subintervals.push_back(in_strides(lower, upper));
      } else {
        pending.insert(pending.end(), {{cut, upper}, {lower, cut}});
      }
    }
  }

  /// Covers two more stretches, and takes the rest to fall off as a geometric series of doublings.
  void extend(double at, int direction, double length, std::vector<Subinterval>& subintervals) {
    if (!has_mass(direction > 0 ? at : -infinity, direction > 0 ? infinity : at)) {
      return;
    }
    length = std::max(length, std::exp2(std::floor(std::log2(std::abs(at))) - 44));
    std::array<PartialIntegrals, 2> totals{};
    for (auto& total : totals) {
      const std::size_t first = subintervals.size();
      const double far = at + direction * length;
      cover(std::min(at, far), std::max(at, far), subintervals);
      for (std::size_t k = 0; k < total.size(); ++k) {
        total[k] = magnitude(std::span(subintervals).subspan(first), k);
      }
      at = far;
      length *= 2;
    }
    Subinterval rest{
        .from = at, .to = length, .open_end = direction, .can_be_refined = length < 1e290};
    for (std::size_t k = 0; k < rest.integrals.size(); ++k) {
      const PartialIntegral& inner = totals[0][k];
      const PartialIntegral& outer = totals[1][k];
      if (outer.is_clear()) {
        const double fall = outer.value / inner.value * std::exp(outer.log_scale - inner.log_scale);
        rest.integrals[k] = {.error = fall < 1 ? outer.value * fall / (1 - fall) : infinity,
                             .log_scale = outer.log_scale};
      }
    }
    subintervals.push_back(rest);
  }

  static PartialIntegral magnitude(std::span<const Subinterval> subintervals, std::size_t k) {
    PartialIntegral total{.log_scale = -infinity};
    for (const Subinterval& subinterval : subintervals) {
      total.log_scale = std::max(total.log_scale, subinterval.integrals[k].log_scale);
    }
    for (const Subinterval& subinterval : subintervals) {
      const double factor = std::exp(subinterval.integrals[k].log_scale - total.log_scale);
      total.value += std::abs(subinterval.integrals[k].value) * factor;
      total.noise += subinterval.integrals[k].noise * factor;
      total.is_blurred = total.is_blurred || subinterval.integrals[k].is_blurred;
    }
    return total;
  }

  std::vector<Subinterval> refined(const std::vector<Subinterval>& worst) {
    std::vector<Subinterval> subintervals;
    for (const Subinterval& subinterval : worst) {
      if (subinterval.open_end != 0) {
        extend(subinterval.from, subinterval.open_end, subinterval.to, subintervals);
      } else {
        const double middle = subinterval.from / 2 + subinterval.to / 2;
        cover(subinterval.from, middle, subintervals);
        cover(middle, subinterval.to, subintervals);
      }
    }
    return subintervals;
  }

  const Task& task_;
  std::array<std::optional<SupportSet>, 2> supports_;
  std::vector<double> breakpoints_;
  /// Where masses may differ from their neighbours' in any way, so that every term counts.
  std::vector<Interval> rough_;
  PointBuffer buffer_;
  NodeValues values_;
  Batch zeros_;
  Batch ones_;
};

}  // namespace

PairEstimate sum_over_integers(const Task& task) { return IntegerSum(task).run(); }

}  // namespace relent::detail::inline quadrature
