// The Dirichlet distribution. Draws that could underflow carry their logarithms, and the log
// density is within about 1e-12 at any alphas. It is taken against all coordinates but one.
#include <algorithm>
#include <cmath>
#include <memory>
#include <numbers>
#include <numeric>
#include <string>
#include <utility>

#include "core/checks.hpp"
#include "core/compensated_sum.hpp"
#include "distributions/families/families.hpp"
#include "distributions/families/standard_gamma.hpp"
#include "distributions/fit/fit.hpp"
#include "distributions/kernels/dirichlet_kernels.hpp"
#include "distributions/model/cube_map.hpp"
#include "distributions/model/parametric_model.hpp"
#include "math/constants.hpp"
#include "math/gamma_divergences.hpp"
#include "math/scalar.hpp"
#include "math/special.hpp"
#include "relent/continuous.hpp"
#include "relent/multivariate.hpp"

namespace relent {
namespace detail::inline families {
namespace {

constexpr std::string_view dirichlet_name = "dirichlet";

std::vector<double> checked(std::vector<double> alpha) {
  require_count(dirichlet_name, "the length of alpha", std::ssize(alpha), 2, limits::dimension);
  for (std::size_t i = 0; i < alpha.size(); ++i) {
    require_positive(dirichlet_name, "alpha[" + std::to_string(i) + "]", alpha[i]);
  }
  require_finite(dirichlet_name, "the sum of alpha",
                 std::accumulate(alpha.begin(), alpha.end(), 0.0));
  return alpha;
}

/// For each value the sum of the others, without the cancellation of taking it from the whole.
std::vector<double> sums_of_others(const std::vector<double>& values) {
  std::vector<double> sums(values.size());
  std::exclusive_scan(values.rbegin(), values.rend(), sums.rbegin(), 0.0);
  double before = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    sums[i] += before;
    before += values[i];
  }
  return sums;
}

/// log a - ψ(a)
double digamma_gap(double a) { return scaled_digamma_gap(a) / a; }

/// Newton's method from Minka's (2000) start, with a slope that is right to a few parts in 100.
double inverse_digamma(double y) {
  double a = y >= -2.22 ? std::exp(y) + 0.5 : -1 / (y + std::numbers::egamma);
  for (int step = 0; step < 12; ++step) {
    a *= std::exp((y - std::log(a) + digamma_gap(a)) / (1 / a + a / (a + 0.5)));
  }
  return a;
}

/// What the likelihood needs of the data.
struct LogMeans {
  std::vector<double> values;
  /// 1 less the sum of the geometric means, which is small for data that are close together.
  double shortfall = 0;
};

LogMeans log_means(const Observations& data) {
  for (const double value : data.values) {
    require_positive("fit", "each coordinate in the data of a dirichlet", value);
  }
  for (Index k = 0; k < data.size(); ++k) {
    const auto point = data.values.subspan(k * data.dimension, data.dimension);
    const double sum = std::accumulate(point.begin(), point.end(), 0.0);
    if (std::abs(sum - 1) > simplex_tolerance) {
      refuse_value("fit", "the sum of point " + std::to_string(k), "1 for a dirichlet", sum);
    }
  }
  const auto count = static_cast<double>(data.size());
  LogMeans means;
  for (Index i = 0; i < data.dimension; ++i) {
    const std::vector<double> column = data.column(i);
    CompensatedSum shift;
    for (const double x : column) {
      shift.add(x - column[0]);
    }
    const double mean = column[0] + shift.value() / count;
    CompensatedSum gap;
    for (const double x : column) {
      gap.add(expm1mx(log_of_ratio(x, mean)) / count);
    }
    means.values.push_back(std::log(mean) - gap.value());
    means.shortfall -= mean * std::expm1(-gap.value());
  }
  return means;
}

// At the maximum ψ(alpha[i]) = ψ(total) + the mean of log x[i]. That leaves one equation, that the
// alphas sum to the total, which is solved by bisection.
std::vector<double> likeliest_alpha(const LogMeans& means) {
  double low = 1e-12;
  double high = 1e300;
  if (!(means.shortfall > 1e6 / high)) {
    refuse("fit: the points are all the same, so the likelihood of a dirichlet has no maximum");
  }
  std::vector<double> alpha(means.values.size());
  for (int step = 0; step < 62; ++step) {
    const double total = std::sqrt(low) * std::sqrt(high);
    const double total_gap = digamma_gap(total);
    double excess = -means.shortfall;
    for (std::size_t i = 0; i < alpha.size(); ++i) {
      alpha[i] = inverse_digamma(std::log(total) - total_gap + means.values[i]);
      excess -= alpha[i] / total * std::expm1(total_gap - digamma_gap(alpha[i]));
    }
    (excess > 0 ? low : high) = total;
  }
  return alpha;
}

class DirichletModel final : public ParametricModel, public Composed {
 public:
  explicit DirichletModel(std::vector<double> given)
      : ParametricModel(dirichlet_family(), {checked(std::move(given))}),
        kernels_(alphas()),
        others_(sums_of_others(alphas())) {}

  [[nodiscard]] Index dimension() const override { return std::ssize(alphas()); }
  [[nodiscard]] Space space_of(Index /*coordinate*/) const override { return Space::simplex; }

  [[nodiscard]] SharedModel marginal_of(Index coordinate) const override {
    return Access::built_in_model(Beta(alphas()[coordinate], others_[coordinate]));
  }

  void draw(RandomStream& stream, Points& out) const override { kernels_.draw(stream, out); }

  [[nodiscard]] AnyDistribution ingredient(Index coordinate) const override {
    const std::optional<double> shape = kernels_.gamma_shape(coordinate);
    return shape ? AnyDistribution(Gamma(*shape)) : AnyDistribution(Normal(0, 1));
  }
  void compose(Points& points) const override { kernels_.compose(points); }

  void log_density(const Points& points, std::span<double> out) const override {
    kernels_.log_density(points, out.data());
  }

  [[nodiscard]] std::optional<Interval> support_of(Index /*coordinate*/) const override {
    return Interval{0, 1};
  }

  [[nodiscard]] std::optional<Moments> moments_of(Index coordinate) const override {
    return marginal_of(coordinate)->moments_of(0);
  }

  // The gammas are a point and, independently, their sum s, with a Jacobian of s^(dimension - 1).
  [[nodiscard]] std::optional<double> known_entropy() const override {
    const double total = kernels_.total();
    const double mean_log_sum = std::log(total) - digamma_gap(total);
    CompensatedSum sum;
    for (const double a : alphas()) {
      sum.add(standard_gamma_entropy(a));
    }
    sum.add(-standard_gamma_entropy(total));
    sum.add(-static_cast<double>(dimension() - 1) * mean_log_sum);
    return std::isfinite(sum.value()) ? sum.value() : -infinity;
  }

  [[nodiscard]] std::optional<double> kl_to(const Model& q) const override {
    const auto* other = dynamic_cast<const DirichletModel*>(&q);
    return other ? std::optional(dirichlet_kl(changes_to(*other))) : std::nullopt;
  }

  [[nodiscard]] std::optional<double> log_affinity(const Model& q, double alpha) const override {
    const auto* other = dynamic_cast<const DirichletModel*>(&q);
    return other ? std::optional(dirichlet_log_affinity(changes_to(*other), alpha)) : std::nullopt;
  }

  [[nodiscard]] AnyDistribution fitted(const Observations& data,
                                       const FixedParameters& held) const override {
    return Dirichlet(held.holds("alpha") ? alphas() : likeliest_alpha(log_means(data)));
  }

 private:
  [[nodiscard]] std::vector<Change> changes_to(const DirichletModel& q) const {
    std::vector<Change> changes(alphas().size());
    std::transform(alphas().begin(), alphas().end(), q.alphas().begin(), changes.begin(),
                   [](double from, double to) {
                     return Change{from, to};
                   });
    return changes;
  }

  [[nodiscard]] const std::vector<double>& alphas() const { return arguments()[0].vector(); }

  DirichletKernels kernels_;
  std::vector<double> others_;
};

AnyDistribution make_dirichlet(const Arguments& arguments) {
  return Dirichlet(arguments[0].vector());
}

}  // namespace

const Family& dirichlet_family() {
  static const Family family{.name = dirichlet_name,
                             .parameters = {{"alpha", {}, {ParameterValue::Kind::vector}}},
                             .make = make_dirichlet};
  return family;
}

}  // namespace detail::inline families

Dirichlet::Dirichlet(std::vector<double> alpha)
    : ShapedHandle(std::make_shared<const detail::DirichletModel>(std::move(alpha))) {}

}  // namespace relent
