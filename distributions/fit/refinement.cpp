// The search is BFGS on central differences, in units in which each number's curvature is 1.
// Numbers that are stopped by an edge of the support sit out, and moves of one number at a time
// then take those onto the edge and get past kinks.
#include "distributions/fit/refinement.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "core/checks.hpp"
#include "core/compensated_sum.hpp"
#include "math/constants.hpp"
#include "math/linear_algebra/cholesky.hpp"

namespace relent::detail::inline fit {
namespace {

using Numbers = std::vector<double>;

/// The search and the curvature both take time in proportion to the square of the count.
constexpr std::size_t most_refined_numbers = 160;

/// A height, such as the mean log likelihood, as a function of the free numbers.
class Surface {
 public:
  Surface(FreeParameters& free, Height height) : free_(&free), height_(std::move(height)) {}

  double operator()(const Numbers& numbers) const {
    const std::optional<AnyDistribution> built = free_->build(numbers);
    const double value = built ? height_(*built) : -infinity;
    return std::isfinite(value) ? value : -infinity;
  }

  [[nodiscard]] double moved(Numbers numbers, std::size_t i, double step) const {
    numbers[i] += step;
    return (*this)(numbers);
  }

  /// A step of one number whose second difference is about `fall`, and that difference. Against an
  /// edge the step is as large as the edge allows, and the difference is then much less.
  [[nodiscard]] std::pair<double, double> probe(const Numbers& at, double height, std::size_t i,
                                                double fall) const {
    double step = (at[i] == 0 ? 1 : std::abs(at[i])) * std::sqrt(fall);
    double forbidden = infinity;
    std::pair<double, double> found{0, 0};
    for (int round = 0; round < 40 && std::isfinite(step) && at[i] + step != at[i]; ++round) {
      const double difference = 2 * height - moved(at, i, step) - moved(at, i, -step);
      if (std::isinf(difference)) {
        forbidden = step;
        step /= round < 3 ? 4 : 64;
        continue;
      }
      found = {step, difference};
      const double factor = std::clamp(std::sqrt(fall / std::abs(difference)), 1e-3, 1e3);
      if ((factor > 0.7 && factor < 1.5) || 4.5 * step > forbidden) {
        break;
      }
      step = std::min(step * factor, forbidden / 4);
    }
    return found;
  }

 private:
  FreeParameters* free_;
  Height height_;
};

Height likelihood_of(const Observations& data) {
  return [&data](const AnyDistribution& each) { return mean_log_likelihood(each, data); };
}

class Climber {
 public:
  Climber(FreeParameters& free, const Height& height, double widening, double tolerance)
      : free_(&free),
        surface_(free, height),
        tolerance_(tolerance),
        at_(free.start()),
        height_(surface_(at_)) {
    widen_until_possible(widening);
  }

  [[nodiscard]] const Numbers& at() const { return at_; }
  [[nodiscard]] bool is_possible() const { return height_ > -infinity; }

  /// Returns whether it came to rest.
  bool climb() {
    for (int round = 0; round < 40; ++round) {
      const double before = height_;
      choose_variables();
      if (quasi_newton() && smooth_.size() + rigid_count_ == at_.size()) {
        return true;
      }
      move_singly();
      if (height_ - before < 1e-10 + tolerance_) {
        return true;
      }
    }
    return false;
  }

 private:
  struct Variable {
    std::size_t number;
    double unit;
    bool is_log;  ///< Whether the number must be positive, and so moves by factors.
  };

  /// A fitted edge lies on a point, where a copula's density or a censored point's tail may be 0.
  void widen_until_possible(double share) {
    const Numbers start = at_;
    for (; !is_possible() && share < 1e6; share *= 4) {
      at_ = start;
      for (std::size_t i = 0; i < at_.size(); ++i) {
        if (free_->name(i) == "scale" && i > 0 && free_->name(i - 1) == "loc") {
          at_[i - 1] -= share * at_[i];
        }
        at_[i] *= free_->name(i) == "scale" ? 1 + 2 * share : 1;
      }
      height_ = surface_(at_);
    }
  }

  bool try_point(const Numbers& point) {
    const double height = surface_(point);
    if (!(height > height_)) {
      return false;
    }
    at_ = point;
    height_ = height;
    return true;
  }

  void choose_variables() {
    constexpr double fall = 1e-4;
    smooth_.clear();
    steps_.assign(at_.size(), 0);
    rigid_count_ = 0;
    for (std::size_t i = 0; i < at_.size(); ++i) {
      if (free_->is_rigid(i) || std::isinf(at_[i])) {
        ++rigid_count_;
        continue;
      }
      const auto [step, difference] = surface_.probe(at_, height_, i, fall);
      const bool is_blocked = step < 1e-7 * std::abs(at_[i]) && std::abs(difference) < fall / 100;
      steps_[i] = is_blocked || step == 0 ? std::max(std::abs(at_[i]), 1e-9) / 8 : step;
      Numbers negated = at_;
      negated[i] = -at_[i];
      const bool is_log = at_[i] > 0 && !free_->build(negated);
      if (!is_blocked && step > 0) {
        const double unit = step / std::sqrt(fall);
        smooth_.push_back({i, is_log ? std::min(unit / at_[i], 4.0) : unit, is_log});
      }
    }
  }

  [[nodiscard]] Numbers displaced(const Numbers& direction, double distance) const {
    Numbers point = at_;
    for (std::size_t k = 0; k < smooth_.size(); ++k) {
      const double move = distance * direction[k] * smooth_[k].unit;
      point[smooth_[k].number] +=
          smooth_[k].is_log ? at_[smooth_[k].number] * std::expm1(move) : move;
    }
    return point;
  }

  /// It is empty if an edge is too near.
  [[nodiscard]] Numbers gradient() const {
    constexpr double step = 3e-5;
    Numbers slopes;
    for (std::size_t k = 0; k < smooth_.size(); ++k) {
      Numbers axis(smooth_.size());
      axis[k] = 1;
      slopes.push_back((surface_(displaced(axis, step)) - surface_(displaced(axis, -step))) /
                       (2 * step));
      if (!std::isfinite(slopes.back())) {
        return {};
      }
    }
    return slopes;
  }

  static double inner(const Numbers& a, const Numbers& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  }

  /// Returns whether the gradient has vanished.
  bool quasi_newton() {
    const std::size_t size = smooth_.size();
    Matrix inverse =
        symmetric_matrix(static_cast<Index>(size), [](Index i, Index j) { return i == j ? 1 : 0; });
    const auto times = [&](const Numbers& v) {
      Numbers product;
      std::ranges::transform(inverse, std::back_inserter(product),
                             [&](const Numbers& row) { return inner(row, v); });
      return product;
    };
    Numbers slopes = gradient();
    for (std::size_t step = 0; step < 30 + 4 * size && !slopes.empty(); ++step) {
      Numbers move = times(slopes);
      const double promised = inner(move, slopes);
      double length = std::min(1.0, 3 / std::sqrt(inner(move, move)));
      int halvings = 0;
      for (; promised > tolerance_ && halvings < 20 && !try_point(displaced(move, length));
           ++halvings) {
        length /= 2;
      }
      if (!(promised > tolerance_) || halvings == 20) {
        return promised < tolerance_ + 1e-12 * (1 + std::abs(height_)) && step < 6 + 3 * size;
      }
      Numbers change = std::exchange(slopes, gradient());
      for (std::size_t k = 0; k < slopes.size(); ++k) {
        move[k] *= length;
        change[k] -= slopes[k];
      }
      if (const double curvature = inner(move, change); curvature > 0 && !slopes.empty()) {
        const Numbers image = times(change);
        const double weight = 1 + inner(change, image) / curvature;
        inverse = symmetric_matrix(static_cast<Index>(size), [&](Index i, Index j) {
          return inverse[i][j] +
                 (weight * move[i] * move[j] - move[i] * image[j] - image[i] * move[j]) / curvature;
        });
      }
    }
    return false;
  }

  /// A loc also moves with its scale, so that the upper edge stays.
  void move_singly() {
    for (std::size_t i = 0; i < at_.size(); ++i) {
      const bool has_scale =
          free_->name(i) == "loc" && i + 1 < at_.size() && free_->name(i + 1) == "scale";
      for (const double with_scale : has_scale ? Numbers{0, -1} : Numbers{0}) {
        double step = steps_[i];
        for (int trial = 0; trial < 100 && std::abs(step) > 1e-10 * steps_[i]; ++trial) {
          Numbers point = at_;
          point[i] += step;
          point[has_scale ? i + 1 : i] += with_scale * step;
          step *= try_point(point) ? 2 : -0.35;
        }
      }
    }
  }

  FreeParameters* free_;
  Surface surface_;
  double tolerance_;
  Numbers at_;
  double height_;
  std::vector<Variable> smooth_;
  Numbers steps_;  ///< For each number, a step that changes the likelihood a little.
  std::size_t rigid_count_ = 0;
};

}  // namespace

double mean_log_likelihood(const AnyDistribution& distribution, const Observations& data) {
  std::vector<double> logs(data.size());
  // The exact points, and then those of each kind of censoring.
  for (const double kind : data.censored.empty() ? Numbers{0} : Numbers{0, 1, -1}) {
    Numbers x;
    for (Index i = 0; i < std::ssize(data.censored); ++i) {
      if (data.censored[i] == kind) {
        const bool counts_atom = kind > 0 && distribution.space() == Space::discrete;
        x.push_back(counts_atom ? std::ceil(data.values[i]) - 1 : data.values[i]);
      }
    }
    if (data.censored.empty()) {
      logs = distribution.log_pdf(data.values);
    } else if (!x.empty()) {
      x = kind == 0  ? distribution.log_pdf(x)
          : kind > 0 ? distribution.log_sf(x)
                     : distribution.log_cdf(x);
      for (Index i = 0, next = 0; i < data.size(); ++i) {
        logs[i] = data.censored[i] == kind ? x[next++] : logs[i];
      }
    }
  }
  CompensatedSum sum;
  for (Index i = 0; i < data.size(); ++i) {
    sum.add(data.weight(i) * logs[i]);
  }
  return std::isnan(sum.value()) ? -infinity : sum.value() / static_cast<double>(data.size());
}

std::optional<Numbers> climb(FreeParameters& free, const Height& height, double widening,
                             double tolerance, bool& is_converged) {
  Climber climber(free, height, widening, tolerance);
  is_converged = climber.is_possible() && climber.climb();
  return climber.is_possible() ? std::optional(climber.at()) : std::nullopt;
}

std::optional<Numbers> climb_likelihood(FreeParameters& free, const Observations& data,
                                        bool& is_converged) {
  return climb(free, likelihood_of(data), 1 / static_cast<double>(data.size()), 1e-16,
               is_converged);
}

std::optional<AnyDistribution> refine_fit(const AnyDistribution& start, const Observations& data,
                                          const FixedParameters& fixed) {
  FreeParameters free(start, fixed);
  bool is_converged = false;
  const std::optional<Numbers> top = free.start().size() <= most_refined_numbers
                                         ? climb_likelihood(free, data, is_converged)
                                         : std::nullopt;
  return top && is_converged ? free.build(*top) : std::nullopt;
}

AnyDistribution first_refinement(const std::vector<std::function<AnyDistribution()>>& starts,
                                 const Observations& data, const FixedParameters& fixed) {
  std::string failure;
  for (const auto& start : starts) {
    try {
      if (const std::optional<AnyDistribution> found = refine_fit(start(), data, fixed)) {
        return *found;
      }
    } catch (const std::invalid_argument& error) {
      failure = failure.empty() ? error.what() : failure;
    }
  }
  refuse(
      failure.empty()
          ? "fit: no maximum of the likelihood was found: it is 0 at every start, or keeps rising"
          : failure);
}

// A number's step is a fiftieth of its standard error, unless the curvature then depends on the
// step, as at a kink. A step of two standard errors gives the curvature of the trend there.
Matrix covariance_of_estimates(FreeParameters& free, const Numbers& at, const Observations& data,
                               double count) {
  if (at.size() > most_refined_numbers ||
      static_cast<double>(at.size() * at.size() * data.values.size()) > 2e9) {
    return {};
  }
  const Surface surface(free, likelihood_of(data));
  const double height = surface(at);
  const double fine = std::max(4e-4 / count, 1e-9 * (1 + std::abs(height)));
  std::vector<std::size_t> kept;
  Numbers steps;
  Numbers falls;
  for (std::size_t i = 0; i < at.size(); ++i) {
    auto [step, fall] = free.is_rigid(i) ? std::pair(0.0, 0.0) : surface.probe(at, height, i, fine);
    const double wider =
        2 * height - surface.moved(at, i, 2 * step) - surface.moved(at, i, -2 * step);
    const bool is_smooth = fall > fine / 4 && std::abs(wider / fall - 4) < 0.02;
    if (!is_smooth && step > 0) {
      std::tie(step, fall) = surface.probe(at, height, i, 4 / count);
    }
    if (is_smooth || fall > 1 / count) {
      kept.push_back(i);
      steps.push_back(step);
      falls.push_back(fall);
    }
  }
  SquareMatrix information(std::ssize(kept));
  for (Index a = 0; a < information.size(); ++a) {
    information(a, a) = falls[a];
    for (Index b = 0; b < a; ++b) {
      double sum = 0;
      for (const double sign : {1, -1}) {
        Numbers point = at;
        point[kept[a]] += sign * steps[a];
        sum += sign *
               (surface.moved(point, kept[b], -steps[b]) - surface.moved(point, kept[b], steps[b]));
      }
      information(a, b) = information(b, a) = sum / 4;
    }
  }
  Matrix covariance(at.size(), Numbers(at.size(), not_a_number));
  const std::optional<SquareMatrix> factor = cholesky(information);
  for (Index a = 0; factor && a < information.size(); ++a) {
    Numbers column(kept.size());
    column[a] = 1;
    column = solve_lower_transposed(*factor, solve_lower(*factor, column));
    // Where the others can make up for a number almost wholly, only rounding is left of its
    // curvature.
    for (Index b = 0; b < information.size() && column[a] * falls[a] < 1e6; ++b) {
      covariance[kept[a]][kept[b]] = column[b] * steps[a] * steps[b] / count;
    }
  }
  return covariance;
}

}  // namespace relent::detail::inline fit
