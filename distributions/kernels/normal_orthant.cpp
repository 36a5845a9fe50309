// Genz's (1992) separation of variables on scrambled Sobol points. The most restrictive variable
// comes first (Gibson, Glasbey and Elston 1994), and each is drawn under Botev's (2017) minimax
// tilt, which keeps the relative error small far into the tails.
#include "distributions/kernels/normal_orthant.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "math/arrays.hpp"
#include "math/batch.hpp"
#include "math/scalar.hpp"
#include "random/sobol.hpp"

#include <hwy/foreach_target.h>

#include "math/normal-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline kernels {

double inverse_mills_ratio(double t) {
  const V z = splat(t);
  return hn::GetLane(t < 0 ? (2 * std::exp(-log_sqrt_two_pi)) / erfcx(z * -sqrt_half)
                           : exp(mul_add(z, -0.5 * t, -log_sqrt_two_pi)) / normal_cdf(z));
}

/// Turns the uniforms in row `k` of `rows` into normals of mean `tilt` that keep below the bound
/// which the earlier rows leave them. `n` is a multiple of every vector's size.
void draw_below_bound(Index n, Index k, const double* slopes, double upper, double tilt,
                      double* rows, double* log_weights) {
  Batch bounds;
  std::fill_n(bounds + 0, batch_size, upper);
  for (Index j = 0; j < k; ++j) {
    const V slope = splat(-slopes[j]);
    for (Index i = 0; i < n; i += lanes) {
      store(mul_add(slope, load(rows + j * n + i), load(bounds + i)), bounds + i);
    }
  }
  const auto kernel = [=](V bound, V uniform, V before, Out draw, Out after) HWY_ATTR {
    const V t = bound - tilt;
    const Mask far = t < -30;
    const V mass = normal_cdf(select(far, 0, t));
    V z = normal_quantile(uniform * mass) + tilt;
    V log_weight = mul_add(0.5 * tilt - z, tilt, log(mass));
    if (any(far)) {
      // The mass may underflow, and the tail is all but exponential, so that is drawn instead.
      const V rate = select(far, -t, 1);
      z = select(far, bound + log(uniform) / rate, z);
      log_weight =
          select(far, mul_add(-0.5 * z, z, -log_sqrt_two_pi) - log(rate * uniform), log_weight);
    }
    draw = z;
    after = before + log_weight;
  };
  transform(n, kernel, bounds, rows + k * n, log_weights, into(rows + k * n), into(log_weights));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline kernels
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline kernels {
namespace {

HWY_EXPORT(inverse_mills_ratio);
HWY_EXPORT(draw_below_bound);

/// φ(t) / Φ(t), which is minus the mean of a standard normal that is below t.
double reversed_hazard(double t) { return HWY_DYNAMIC_DISPATCH(inverse_mills_ratio)(t); }

/// The event U z <= upper for independent standard normals z, with U unit lower triangular.
struct Region {
  SquareMatrix slopes;
  std::vector<double> upper;
  /// Each variable's bound when the earlier ones are at their conditional means.
  std::vector<double> typical_bounds;
};

/// A Cholesky factorisation of the variables in `order`, pivoted on the lowest typical bound.
Region separate(const SquareMatrix& correlation, const std::vector<double>& upper,
                std::vector<Index> order) {
  const Index size = std::ssize(order);
  Region region{SquareMatrix(size), {}, {}};
  SquareMatrix& lower = region.slopes;
  std::vector<double> variances(upper.size(), 1);
  std::vector<double> slack = upper;
  const auto bound = [&](Index variable) {
    return slack[variable] / std::sqrt(variances[variable]);
  };
  for (Index k = 0; k < size; ++k) {
    const Index pivot = std::min_element(order.begin() + k, order.end(),
                                         [&](Index a, Index b) { return bound(a) < bound(b); }) -
                        order.begin();
    std::swap(order[k], order[pivot]);
    for (Index j = 0; j < k; ++j) {
      std::swap(lower(k, j), lower(pivot, j));
    }
    const double deviation = std::sqrt(variances[order[k]]);
    region.upper.push_back(upper[order[k]] / deviation);
    region.typical_bounds.push_back(bound(order[k]));
    const double hazard = reversed_hazard(region.typical_bounds.back());
    for (Index i = k + 1; i < size; ++i) {
      const double shared = std::inner_product(&lower(i, 0), &lower(i, k), &lower(k, 0), 0.0);
      lower(i, k) = (correlation(order[i], order[k]) - shared) / deviation;
      variances[order[i]] = std::max(variances[order[i]] - square(lower(i, k)), epsilon);
      slack[order[i]] += lower(i, k) * hazard;
    }
    for (Index j = 0; j < k; ++j) {
      lower(k, j) /= deviation;
    }
    lower(k, k) = 1;
  }
  return region;
}

/// Botev's saddle point, in each variable's bound t less its tilt. With h = reversed_hazard(t) and
/// G = U U', it solves t - upper - (G - I) h = 0, and the tilt is (I - U') h.
class SaddlePoint {
 public:
  explicit SaddlePoint(const Region& region)
      : region_(&region), size_(region.slopes.size()), coupling_(size_) {
    const double* rows = region.slopes.data();
    for (Index i = 0; i < size_; ++i) {
      for (Index j = 0; j <= i; ++j) {
        const double* row = rows + j * size_;
        coupling_(i, j) =
            std::inner_product(row, row + j + 1, rows + i * size_, i == j ? -1.0 : 0.0);
        coupling_(j, i) = coupling_(i, j);
      }
    }
  }

  /// Any tilt is unbiased, so a search that stalls costs only accuracy.
  [[nodiscard]] std::vector<double> tilts() const {
    constexpr int most_steps = 100;
    Trial best = trial(region_->typical_bounds);
    for (int step = 0; step < most_steps && best.squared_residual > 1e-10; ++step) {
      if (!improve(best)) {
        break;
      }
    }
    std::vector<double> tilts(size_);
    for (Index i = 0; i < size_; ++i) {
      for (Index j = 0; j < i; ++j) {
        tilts[j] -= region_->slopes(i, j) * best.hazards[i];
      }
    }
    return tilts;
  }

 private:
  struct Trial {
    std::vector<double> t;
    std::vector<double> hazards;
    std::vector<double> residuals;
    double squared_residual = 0;
  };

  [[nodiscard]] double coupled(Index i, const std::vector<double>& x) const {
    return std::inner_product(x.begin(), x.end(), coupling_.data() + i * size_, 0.0);
  }

  [[nodiscard]] Trial trial(const std::vector<double>& t) const {
    Trial result{t, t, t};
    std::transform(t.begin(), t.end(), result.hazards.begin(), reversed_hazard);
    for (Index i = 0; i < size_; ++i) {
      result.residuals[i] = t[i] - region_->upper[i] - coupled(i, result.hazards);
      result.squared_residual += square(result.residuals[i]);
    }
    return result;
  }

  /// A damped Newton step. The Jacobian is I + (G - I) W with W = -h', and is symmetric in √W t.
  bool improve(Trial& at) const {
    std::vector<double> roots(size_);
    std::vector<double> scaled(size_);
    for (Index i = 0; i < size_; ++i) {
      const double t = at.t[i];
      roots[i] = std::sqrt(t < -1e3 ? 1 - 1 / square(t) : at.hazards[i] * (t + at.hazards[i]));
      scaled[i] = roots[i] * at.residuals[i];
    }
    const auto factor = cholesky(SquareMatrix::of(size_, [&](Index i, Index j) {
      return roots[i] * coupling_(i, j) * roots[j] + (i == j ? 1 : 0);
    }));
    if (!factor) {
      return false;
    }
    scaled = solve_lower_transposed(*factor, solve_lower(*factor, scaled));
    std::transform(scaled.begin(), scaled.end(), roots.begin(), scaled.begin(), std::multiplies());
    for (int halvings = 0; halvings < 40; ++halvings) {
      std::vector<double> t = at.t;
      for (Index i = 0; i < size_; ++i) {
        t[i] -= std::ldexp(at.residuals[i] - coupled(i, scaled), -halvings);
      }
      if (Trial next = trial(t); next.squared_residual < at.squared_residual) {
        at = std::move(next);
        return true;
      }
    }
    return false;
  }

  const Region* region_;
  Index size_;
  /// G - I
  SquareMatrix coupling_;
};

double integrate(const Region& region, const std::vector<double>& tilts) {
  constexpr Index replicates = 8;
  constexpr Index piece = 256;
  constexpr double tolerance = 1e-6;
  const Index size = region.slopes.size();
  const Index most_points = std::min(Index{1} << 15, (Index{1} << 29) / (size * size));

  RandomStream stream(1992);
  std::vector<ScrambledSobol> sequences;
  sequences.reserve(replicates);
  for (Index r = 0; r < replicates; ++r) {
    sequences.emplace_back(stream);
  }
  std::vector<double> rows(size * piece);
  const auto sum_of_weights = [&](const ScrambledSobol& sequence, Index first) {
    Batch weights;
    std::fill_n(weights + 0, piece, 0.0);
    for (Index k = 0; k < size; ++k) {
      sequence.fill(k, first, std::span(rows).subspan(k * piece, piece));
      HWY_DYNAMIC_DISPATCH(draw_below_bound)
      (piece, k, region.slopes.data() + k * size, region.upper[k], tilts[k], rows.data(), weights);
    }
    exp_each(piece, weights, weights);
    return weighted_sum(piece, weights, 1);
  };

  std::vector<double> sums(replicates);
  for (Index done = 0, points = piece;; points *= 2) {
    for (; done < points; done += piece) {
      for (Index r = 0; r < replicates; ++r) {
        sums[r] += sum_of_weights(sequences[r], done);
      }
    }
    const double mean = weighted_sum(replicates, sums.data(), 1.0 / replicates);
    double spread = 0;
    for (const double sum : sums) {
      spread += mean > 0 ? square(sum / mean - 1) : 0;
    }
    if (spread <= square(tolerance) * replicates * (replicates - 1) || 2 * points > most_points) {
      return mean / static_cast<double>(points);
    }
  }
}

}  // namespace

double normal_orthant_probability(const SquareMatrix& correlation,
                                  const std::vector<double>& upper) {
  std::vector<Index> restricted;
  double least_marginal = 1;
  for (Index i = 0; i < correlation.size(); ++i) {
    least_marginal = std::min(least_marginal, normal_cdf(upper[i]));
    if (normal_cdf(-upper[i]) > 0) {
      restricted.push_back(i);
    }
  }
  if (least_marginal == 0 || restricted.size() < 2) {
    return least_marginal;
  }
  const Region region = separate(correlation, upper, std::move(restricted));
  return std::min(least_marginal, integrate(region, SaddlePoint(region).tilts()));
}

}  // namespace relent::detail::inline kernels
#endif
