// Differences are taken along the principal axes of the last Hessian, each with a step to suit its
// curvature, so that a narrow ridge costs no digits.
#include "math/maximise.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <optional>
#include <utility>

#include "math/constants.hpp"

namespace relent::detail::inline math {
namespace {

using Vector = std::vector<double>;
using End = MaximiseResult::End;

constexpr int most_steps = 200;
/// The gradient's truncation error is about a thirtieth of the fourth power of this.
constexpr double widest_difference = 0.005;
/// Finite-difference steps are sized to give this second difference, relative to the function.
constexpr double target_second_difference = 1e-6;
/// Smaller relative gains may be hidden by rounding.
constexpr double least_visible_gain = 1e-12;
/// A long step that promises less than this is on a plateau.
constexpr double plateau_gain = 1e-9;

Vector moved(Vector point, const Vector& direction, double distance) {
  for (std::size_t i = 0; i < point.size(); ++i) {
    point[i] += distance * direction[i];
  }
  return point;
}

double dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// A quadratic model in an orthonormal basis.
struct Quadratic {
  std::vector<Vector> axes;
  Vector slopes;
  std::vector<Vector> hessian;

  /// Turns the axes until the Hessian is diagonal. Jacobi's rotations keep the relative accuracy of
  /// small eigenvalues beside large ones (Demmel and Veselić 1992).
  void diagonalise() {
    for (int sweep = 0; sweep < 6; ++sweep) {
      for (std::size_t i = 0; i < axes.size(); ++i) {
        for (std::size_t j = 0; j < i; ++j) {
          if (hessian[i][j] != 0) {
            rotate(i, j, std::atan(2 * hessian[i][j] / (hessian[i][i] - hessian[j][j])) / 2);
          }
        }
      }
    }
  }

  void rotate(std::size_t i, std::size_t j, double angle) {
    const auto turn = [c = std::cos(angle), s = std::sin(angle)](double& a, double& b) {
      const double first = c * a + s * b;
      b = c * b - s * a;
      a = first;
    };
    turn(slopes[i], slopes[j]);
    for (std::size_t k = 0; k < axes.size(); ++k) {
      turn(axes[i][k], axes[j][k]);
      turn(hessian[i][k], hessian[j][k]);
    }
    for (Vector& row : hessian) {
      turn(row[i], row[j]);
    }
  }
};

class NewtonAscent {
 public:
  NewtonAscent(const Objective& objective, Vector start)
      : objective_(&objective), size_(start.size()), widths_(size_, widest_difference) {
    const std::vector<Vector> zeros(size_, Vector(size_));
    model_ = {zeros, Vector(size_), zeros};
    for (std::size_t i = 0; i < size_; ++i) {
      model_.axes[i][i] = 1;
    }
    state_.value = evaluate(start);
    state_.at = std::move(start);
    state_.heading = Vector(size_);
  }

  MaximiseResult climb() {
    const Vector start = state_.at;
    std::optional<End> end;
    if (!std::isfinite(state_.value)) {
      end = End::stalled;
    } else if (size_ == 0) {
      end = End::maximum;
    }
    for (int step = 0; step < most_steps && !end && !met_infinity_; ++step) {
      end = estimate_derivatives() ? advance() : End::stalled;
    }
    if (end == End::maximum && !is_local_maximum()) {
      end = End::stalled;
    }
    state_.end = met_infinity_ ? End::unbounded : end.value_or(End::stalled);
    if (state_.end == End::stalled) {
      state_.heading = moved(state_.at, start, -1);
    }
    return state_;
  }

 private:
  double evaluate(const Vector& point) {
    const double value = (*objective_)(point);
    met_infinity_ = met_infinity_ || value == infinity;
    return std::isfinite(value) ? value : -infinity;
  }

  double rise(const Vector& direction, double distance) {
    return evaluate(moved(state_.at, direction, distance)) - state_.value;
  }

  [[nodiscard]] double magnitude() const { return std::max(1.0, std::abs(state_.value)); }

  /// Next to a region of -inf the differences shrink until rounding error looks like curvature, and
  /// so a slope like a maximum. This check uses steps that rounding cannot hide.
  bool is_local_maximum() {
    for (std::size_t i = 0; i < size_; ++i) {
      const double width = std::max(widths_[i], 1e-6);
      for (const double distance : {-width, width}) {
        const double change = rise(model_.axes[i], distance);
        if (std::isinf(change) || change > plateau_gain * magnitude()) {
          return false;
        }
      }
    }
    return true;
  }

  bool differentiate_along(std::size_t i) {
    const Vector& axis = model_.axes[i];
    for (double& width = widths_[i]; width > 1e-15; width /= 8) {
      const double up = rise(axis, width);
      const double down = rise(axis, -width);
      if (std::abs(up + down) < 30 * target_second_difference * magnitude()) {
        const double wide = rise(axis, 2 * width) - rise(axis, -2 * width);
        model_.slopes[i] = (8 * (up - down) - wide) / (12 * width);
        model_.hessian[i][i] = (up + down) / (width * width);
        if (std::isfinite(wide)) {
          return true;
        }
      }
    }
    return false;
  }

  bool estimate_derivatives() {
    std::vector<Vector>& hessian = model_.hessian;
    for (std::size_t i = 0; i < size_; ++i) {
      if (!differentiate_along(i)) {
        return false;
      }
      for (std::size_t j = 0; j < i; ++j) {
        const double ratio = widths_[j] / widths_[i];
        const Vector both = moved(model_.axes[i], model_.axes[j], ratio);
        const double curvature =
            (rise(both, widths_[i]) + rise(both, -widths_[i])) / (widths_[i] * widths_[i]);
        const double mixed =
            (curvature - hessian[i][i] - ratio * ratio * hessian[j][j]) / (2 * ratio);
        hessian[i][j] = hessian[j][i] = std::isfinite(mixed) ? mixed : 0;
      }
    }
    model_.diagonalise();
    return true;
  }

  /// Returns how the climb ends, if it does.
  std::optional<End> advance() {
    Vector step(size_);
    double gain = 0;
    bool is_cut_short = false;
    for (std::size_t i = 0; i < size_; ++i) {
      // Taking the size of the curvature turns a step towards a minimum into one away from it.
      const double curvature = std::max(std::abs(model_.hessian[i][i]), 1e-14);
      const double distance = std::clamp(model_.slopes[i] / curvature, -max_step_, max_step_);
      is_cut_short = is_cut_short || std::abs(distance) == max_step_;
      step = moved(step, model_.axes[i], distance);
      gain += model_.slopes[i] * distance / 2;
      widths_[i] = std::min(widest_difference,
                            std::sqrt(target_second_difference * magnitude() / curvature));
    }
    state_.heading = step;
    const double length = std::sqrt(dot(step, step));
    if (gain < plateau_gain && length > 0.25) {
      return End::plateau;
    }
    if (gain < least_visible_gain * magnitude()) {
      // Values can no longer judge a step, but the slopes still can.
      move_if_above(step, 1, -plateau_gain * magnitude());
      return length < 1e-7 || ++blind_steps_ == 3 ? std::optional(End::maximum) : std::nullopt;
    }
    for (int halvings = 0; halvings < 40; ++halvings) {
      if (move_if_above(step, std::ldexp(1, -halvings), 0)) {
        max_step_ = is_cut_short && halvings == 0 ? 1.5 * max_step_ : 1.5;
        return std::nullopt;
      }
    }
    return gain < plateau_gain * magnitude() ? End::maximum : End::stalled;
  }

  bool move_if_above(const Vector& step, double fraction, double least_rise) {
    Vector next = moved(state_.at, step, fraction);
    const double value = evaluate(next);
    if (value - state_.value <= least_rise) {
      return false;
    }
    state_.at = std::move(next);
    state_.value = value;
    return true;
  }

  const Objective* objective_;
  std::size_t size_;
  Vector widths_;
  Quadratic model_;
  MaximiseResult state_;
  /// The longest step along one axis.
  double max_step_ = 1.5;
  int blind_steps_ = 0;
  bool met_infinity_ = false;
};

}  // namespace

double golden_section_maximum(const std::function<double(double)>& height, Interval range) {
  constexpr double step = 0.5;
  double best = range.lower;
  double best_height = height(best);
  const auto improves = [&](double x) {
    const double value = height(x);
    if (value <= best_height) {
      return false;
    }
    best = x;
    best_height = value;
    return true;
  };
  for (int i = 0; range.upper - i * step > range.lower; ++i) {
    improves(range.upper - i * step);
  }
  Interval bracket{std::max(best - step, range.lower), std::min(best + step, range.upper)};
  while (bracket.upper - bracket.lower > 1e-9) {
    const double from = best;
    const bool upwards = bracket.upper - from > from - bracket.lower;
    double& ahead = upwards ? bracket.upper : bracket.lower;
    double& behind = upwards ? bracket.lower : bracket.upper;
    const double x = from + (2 - std::numbers::phi) * (ahead - from);
    if (improves(x)) {
      behind = from;
    } else {
      ahead = x;
    }
  }
  return best;
}

MaximiseResult maximise(const Objective& objective, std::vector<double> start) {
  return NewtonAscent(objective, std::move(start)).climb();
}

}  // namespace relent::detail::inline math
