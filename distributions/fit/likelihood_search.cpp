#include "distributions/fit/likelihood_search.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "core/cancellation.hpp"
#include "core/compensated_sum.hpp"
#include "distributions/model/model.hpp"
#include "math/arrays.hpp"
#include "math/batch.hpp"
#include "math/constants.hpp"
#include "math/maximise.hpp"

namespace relent::detail::inline fit {
namespace {

using Numbers = std::vector<double>;

constexpr const char* unbounded_at_edge =
    "the likelihood is unbounded, since the density can be infinite at a point on the edge of the "
    "support";

/// The number in `range` that a search variable stands for. Each finite end is infinitely far off.
double from_variable(double variable, Interval range, double unit) {
  if (std::isfinite(range.lower) && std::isfinite(range.upper)) {
    const double gap = (range.upper - range.lower) / (1 + std::exp(std::abs(variable)));
    return variable < 0 ? range.lower + gap : range.upper - gap;
  }
  return std::isfinite(range.lower)   ? range.lower + unit * std::exp(variable)
         : std::isfinite(range.upper) ? range.upper - unit * std::exp(-variable)
                                      : unit * variable;
}

/// The inverse, which gives a number that is out of range a place just inside.
double to_variable(double number, Interval range, double unit) {
  const auto log_gap = [=](double end, double gap) {
    return std::isfinite(end) ? std::log(gap > 0 ? gap / unit : 0.05) : 0;
  };
  if (std::isinf(range.lower) && std::isinf(range.upper)) {
    return number / unit;
  }
  return log_gap(range.lower, number - range.lower) - log_gap(range.upper, range.upper - number);
}

/// Newton's method in all the free parameters at once, over variables that keep them valid and the
/// data inside the support.
class JointSearch {
 public:
  JointSearch(const FitProblem& problem, const FitSample& data, const FitValues& fixed,
              const FitValues& guess)
      : problem_(&problem), data_(&data), loc_(fixed.shapes.size()), scale_(loc_ + 1) {
    for (std::size_t i = 0; i < loc_; ++i) {
      const double neutral = is_signed(i) ? 0 : 1;
      const double shape = guess.shapes[i].value_or(neutral);
      start_.push_back(fixed.shapes[i].value_or(
          std::isfinite(shape) && (shape > 0 || is_signed(i)) ? shape : neutral));
      if (!fixed.shapes[i]) {
        free_.push_back(i);
      }
    }
    // Scale comes first, since the range of loc depends on it.
    if (!fixed.scale) {
      free_.push_back(scale_);
    }
    if (!fixed.loc) {
      free_.push_back(loc_);
    }
    loc_is_free_ = !fixed.loc;
    match_quartiles(guess);
  }

  FitOutcome run() {
    Numbers variables = start_variables();
    const bool scale_is_free = std::count(free_.begin(), free_.end(), scale_) > 0;
    for (int i = 0; i < 40 && scale_is_free && objective(variables) == -infinity; ++i) {
      start_[scale_] *= std::exp2(i + 1);
      variables = start_variables();
    }
    // Variables that reach an edge stay there while the others settle.
    std::vector<bool> pinned(free_.size());
    while (true) {
      const auto with = [&](const Numbers& loose, Numbers all) {
        for (std::size_t i = 0, next = 0; i < all.size(); ++i) {
          all[i] = pinned[i] ? all[i] : loose[next++];
        }
        return all;
      };
      Numbers loose;
      for (std::size_t i = 0; i < variables.size(); ++i) {
        if (!pinned[i]) {
          loose.push_back(variables[i]);
        }
      }
      const MaximiseResult ascent =
          maximise([&](const Numbers& at) { return objective(with(at, variables)); }, loose);
      variables = with(ascent.at, variables);
      FitOutcome outcome{numbers_at(variables), ascent.value};
      if (ascent.end == MaximiseResult::End::unbounded || is_unbounded_at_edge(variables)) {
        return {.failure = unbounded_at_edge};
      }
      if (ascent.value == -infinity) {
        return {.failure = "no member was found under which every point is possible"};
      }
      if (ascent.end == MaximiseResult::End::maximum) {
        return outcome;
      }
      const Numbers heading = with(ascent.heading, Numbers(free_.size()));
      const std::size_t fastest =
          std::max_element(heading.begin(), heading.end(),
                           [](double a, double b) { return std::abs(a) < std::abs(b); }) -
          heading.begin();
      const bool is_edge = leads_to_edge(free_[fastest], heading[fastest], outcome.numbers);
      // No density stays level as it slides away, so a plateau in loc alone is a flat top.
      if (ascent.end == MaximiseResult::End::plateau && !is_edge && free_ == std::vector{loc_}) {
        return outcome;
      }
      const bool is_limit =
          problem_->rules.has_limit_in_shape && free_[fastest] < loc_ && heading[fastest] > 0;
      if (ascent.end != MaximiseResult::End::plateau || !(is_edge || is_limit)) {
        return {.failure = describe_failure(ascent.end, free_[fastest], heading[fastest])};
      }
      pinned[fastest] = true;
      variables[fastest] = std::copysign(edge_variable, heading[fastest]);
    }
  }

 private:
  /// Leaves a gap of 1e-13, which rounding cannot close.
  static constexpr double edge_variable = 30;

  [[nodiscard]] double objective(const Numbers& variables) const {
    return mean_log_likelihood(*problem_->family, numbers_at(variables), *data_);
  }

  /// Whether moving a parameter this way brings an edge of the support onto a point.
  [[nodiscard]] bool leads_to_edge(std::size_t position, double way, const Numbers& numbers) const {
    const Interval range = range_of(position, numbers);
    const double end = way > 0 ? range.upper : range.lower;
    return std::isfinite(end) && (position == loc_ || end != 0);
  }

  /// Once a gap is lost in rounding, even an unbounded likelihood is level. It shows a little
  /// farther back.
  [[nodiscard]] bool is_unbounded_at_edge(const Numbers& variables) const {
    for (std::size_t i = 0; i < variables.size(); ++i) {
      if (std::abs(variables[i]) > edge_variable - 5 &&
          leads_to_edge(free_[i], variables[i], numbers_at(variables))) {
        Numbers back = variables;
        back[i] = std::copysign(edge_variable - 5, variables[i]);
        if (objective(variables) - objective(back) > 1e-7) {
          return true;
        }
      }
    }
    return false;
  }

  [[nodiscard]] bool is_signed(std::size_t position) const {
    const auto& names = problem_->rules.signed_shapes;
    return std::count(names.begin(), names.end(), problem_->family->parameters[position].name) > 0;
  }

  [[nodiscard]] std::string describe_failure(MaximiseResult::End end, std::size_t position,
                                             double heading) const {
    const std::string verdict =
        end == MaximiseResult::End::plateau
            ? "there is no maximum: the likelihood keeps rising as "
            : "the search did not converge: the likelihood was still rising as ";
    return verdict + std::string(problem_->family->parameters[position].name) +
           (heading > 0 ? " grows" : " falls");
  }

  void match_quartiles(const FitValues& guess) {
    start_.insert(start_.end(), {0, 1});
    const std::optional<AnyDistribution> standard = try_make(*problem_->family, start_);
    const auto quartile = [&](double probability, Tail tail, double otherwise) {
      return standard ? Access::model(*standard).tail_quantile(probability, tail).x() : otherwise;
    };
    const auto usable = [](double x) { return x > 0 && std::isfinite(x); };
    const bool is_placed = guess.loc && std::isfinite(*guess.loc);
    start_[scale_] = guess.scale.value_or(0);
    if (!loc_is_free_ && usable(start_[scale_])) {
      start_[loc_] = guess.loc.value_or(0);
      return;
    }
    const double lower = quartile(0.25, Tail::lower, -1);
    const double upper = quartile(0.25, Tail::upper, 1);
    if (!usable(start_[scale_])) {
      const double scale =
          is_placed ? data_->distances_from(*guess.loc).quantile(0.5) /
                          (lower < 0 && upper > 0 ? (upper - lower) / 2
                                                  : std::abs(quartile(0.5, Tail::lower, 1)))
                    : (data_->quantile(0.75) - data_->quantile(0.25)) / (upper - lower);
      start_[scale_] = usable(scale) ? scale : 1;
    }
    start_[loc_] = is_placed
                       ? *guess.loc
                       : data_->quantile(0.5) - start_[scale_] * quartile(0.5, Tail::lower, 0);
    const double width = start_[scale_] * (upper - lower);
    loc_unit_ = usable(width) ? width : start_[scale_];
  }

  [[nodiscard]] Interval range_of(std::size_t position, const Numbers& numbers) const {
    const auto [lower, upper] = problem_->edges;
    if (position < loc_) {
      return {is_signed(position) ? -infinity : 0, infinity};
    }
    if (position == loc_) {
      return {data_->most() - upper * numbers[scale_], data_->least() - lower * numbers[scale_]};
    }
    if (loc_is_free_) {
      return {(data_->most() - data_->least()) / (upper - lower), infinity};
    }
    const double least = data_->least() - numbers[loc_];
    const double most = data_->most() - numbers[loc_];
    Interval range{std::max({0.0, lower < 0 ? least / lower : 0, upper > 0 ? most / upper : 0}),
                   infinity};
    if (lower > 0 || upper < 0) {
      range.upper = lower > 0 ? least / lower : most / upper;
    }
    return range;
  }

  [[nodiscard]] double unit_of(std::size_t position) const {
    return position == loc_ ? loc_unit_ : position == scale_ ? start_[scale_] : 1;
  }

  [[nodiscard]] Numbers numbers_at(const Numbers& variables) const {
    Numbers numbers = start_;
    for (std::size_t i = 0; i < free_.size(); ++i) {
      numbers[free_[i]] =
          from_variable(variables[i], range_of(free_[i], numbers), unit_of(free_[i]));
    }
    return numbers;
  }

  [[nodiscard]] Numbers start_variables() const {
    Numbers variables(free_.size());
    for (std::size_t i = 0; i < free_.size(); ++i) {
      const Interval range = range_of(free_[i], numbers_at(variables));
      variables[i] = to_variable(start_[free_[i]], range, unit_of(free_[i]));
    }
    return variables;
  }

  const FitProblem* problem_;
  const FitSample* data_;
  /// Positions among the parameters.
  std::size_t loc_;
  std::size_t scale_;
  std::vector<std::size_t> free_;
  bool loc_is_free_ = false;
  Numbers start_;
  double loc_unit_ = 1;
};

FitOutcome evaluate_estimate(const FitProblem& problem, const FitSample& data,
                             const FitValues& values) {
  FitOutcome outcome;
  for (const std::optional<double>& shape : values.shapes) {
    outcome.numbers.push_back(shape.value_or(not_a_number));
  }
  outcome.numbers.push_back(values.loc.value_or(not_a_number));
  outcome.numbers.push_back(values.scale.value_or(not_a_number));
  outcome.value = mean_log_likelihood(*problem.family, outcome.numbers, data);
  if (!try_make(*problem.family, outcome.numbers)) {
    outcome.failure = "the likelihood has no maximum among valid parameters";
  }
  return outcome;
}

/// For a support that starts at a free loc. The likelihood may have several maxima in loc and be
/// unbounded at the least point (Smith 1985), so the log of the gap between them is first scanned.
class LocProfile {
 public:
  LocProfile(const FitProblem& problem, const FitSample& data, const FitValues& fixed)
      : problem_(&problem),
        data_(&data),
        fixed_(&fixed),
        range_(data.most() - data.least()),
        room_(fixed.scale ? *fixed.scale * problem.edges.upper - range_ : infinity) {}

  [[nodiscard]] FitOutcome run() const {
    const double spread = std::max(range_, fixed_->scale.value_or(0));
    const auto values = data_->values();
    const auto second = std::upper_bound(values.begin(), values.end(), data_->least());
    const double nearest = std::log(range_ > 0 ? *second - data_->least() : spread) - 8;
    // Far out, free shapes are lost in rounding, but fixed ones can put loc anywhere.
    const bool has_free_shape =
        std::count(fixed_->shapes.begin(), fixed_->shapes.end(), std::nullopt) > 0;
    const double farthest = std::log(spread) + (has_free_shape && std::isinf(room_) ? 7 : 20);
    const double stride = std::max(0.75, (farthest - nearest) / 60);
    const Scan wide = scan(nearest, farthest, stride);
    if (wide.peak) {
      return *wide.peak;
    }
    const Numbers& heights = wide.heights;
    const auto best = std::max_element(heights.begin(), heights.end());
    if (best == heights.end() || *best == -infinity) {
      return fit_at(std::log(spread));
    }
    // The rise ends where the other parameters have no maximum, and that is the cause.
    if (best + 1 != heights.end() && best[1] == -infinity) {
      const FitOutcome beyond =
          fit_at(nearest + static_cast<double>(best + 1 - heights.begin()) * stride);
      if (beyond.failure == unbounded_at_edge) {
        return {.failure = unbounded_at_edge};
      }
    }
    if (std::none_of(heights.begin(), best, [](double x) { return std::isfinite(x); })) {
      return approach_least_point(nearest);
    }
    if (std::isinf(room_)) {
      return {.failure = "there is no maximum: the likelihood keeps rising as loc falls"};
    }
    // The upper edge comes down onto the greatest point.
    const FitOutcome limit = fit_at(farthest + 8);
    return limit.failure.empty() && std::abs(limit.value - *best) < 1e-6
               ? limit
               : FitOutcome{.failure = unbounded_at_edge};
  }

 private:
  struct Scan {
    Numbers heights;
    /// The best of the local maxima.
    std::optional<FitOutcome> peak;
  };

  [[nodiscard]] FitOutcome fit_at(double log_gap) const {
    FitValues fixed = *fixed_;
    fixed.loc = data_->least() - 1 / (std::exp(-log_gap) + 1 / room_);
    return search_likelihood(*problem_, *data_, fixed);
  }

  [[nodiscard]] double height(double log_gap) const {
    const FitOutcome outcome = fit_at(log_gap);
    return outcome.failure.empty() ? outcome.value : -infinity;
  }

  /// Climbs from every rise, since a narrow peak can look low from the grid.
  [[nodiscard]] Scan scan(double from, double to, double stride) const {
    Scan found;
    Numbers& heights = found.heights;
    for (int i = 0; from + i * stride <= to; ++i) {
      heights.push_back(height(from + i * stride));
      if (i < 2 || heights[i - 1] <= std::max(heights[i - 2], heights[i])) {
        continue;
      }
      const MaximiseResult ascent =
          maximise([&](const Numbers& at) { return height(at[0]); }, {from + (i - 1) * stride});
      if (ascent.end == MaximiseResult::End::maximum &&
          (!found.peak || ascent.value > found.peak->value)) {
        found.peak = fit_at(ascent.at[0]);
      }
    }
    return found;
  }

  /// The maximum is on the edge, or very near it as with a wide lognormal, or there is none.
  [[nodiscard]] FitOutcome approach_least_point(double log_gap) const {
    FitOutcome on_edge = fit_at(-infinity);
    if (on_edge.failure.empty() && std::isfinite(on_edge.value)) {
      return on_edge;
    }
    return scan(log_gap - 200, log_gap + 10, 5)
        .peak.value_or(FitOutcome{
            .failure = "the likelihood is unbounded as loc rises to the least point; fix loc"});
  }

  const FitProblem* problem_;
  const FitSample* data_;
  const FitValues* fixed_;
  double range_;
  /// The widest gap that leaves the greatest point inside the support.
  double room_;
};

}  // namespace

std::optional<AnyDistribution> try_make(const Family& family, std::span<const double> numbers) {
  try {
    return family.make(Arguments(numbers.begin(), numbers.end()));
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

double mean_log_likelihood(const Family& family, std::span<const double> numbers,
                           const FitSample& data) {
  const std::optional<AnyDistribution> model = try_make(family, numbers);
  if (!model) {
    return -infinity;
  }
  cancellation_point();
  const std::span<const double> values = data.values();
  PointBuffer buffer(1);
  Batch log_densities;
  CompensatedSum sum;
  for (Index start = 0; start < std::ssize(values); start += buffer.capacity()) {
    const Index n = std::min(buffer.capacity(), std::ssize(values) - start);
    Points points = buffer.first(n);
    std::copy_n(values.begin() + start, n, points.values().begin());
    Access::model(*model).log_density(points, log_densities.first(n));
    for (Index i = 0; i < n && !data.weights().empty(); ++i) {
      log_densities[i] *= data.weights()[start + i];
    }
    sum.add(weighted_sum(n, log_densities, 1 / static_cast<double>(values.size())));
  }
  return std::isnan(sum.value()) ? -infinity : sum.value();
}

FitOutcome search_likelihood(const FitProblem& problem, const FitSample& data,
                             const FitValues& fixed) {
  FitValues guess = fixed;
  if (problem.rules.has_loc_on_least_point && !fixed.loc) {
    guess.loc = data.least();
    return search_likelihood(problem, data, guess);
  }
  const FitRules::Found found = problem.rules.estimate != nullptr
                                    ? problem.rules.estimate(data, guess)
                                    : FitRules::Found::start;
  if (found == FitRules::Found::maximum) {
    return evaluate_estimate(problem, data, guess);
  }
  if (found == FitRules::Found::unbounded) {
    return {.failure = unbounded_at_edge};
  }
  if (!fixed.loc && problem.edges.lower == 0) {
    return LocProfile(problem, data, fixed).run();
  }
  return JointSearch(problem, data, fixed, guess).run();
}

}  // namespace relent::detail::inline fit
