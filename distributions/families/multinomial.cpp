// The multinomial distribution:
//   P(k) = n! Π p[i]^k[i] / k[i]! for counts k that sum to n.
// Its counts are independent Poisson counts given their sum, which yields the log mass and the
// entropy. Draws are a chain of binomials.
#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <utility>

#include "core/checks.hpp"
#include "core/compensated_sum.hpp"
#include "distributions/families/count_family.hpp"
#include "distributions/families/families.hpp"
#include "distributions/kernels/binomial_inversion.hpp"
#include "distributions/kernels/count_masses.hpp"
#include "distributions/kernels/count_samplers.hpp"
#include "relent/discrete.hpp"
#include "relent/multivariate.hpp"

namespace relent {
namespace detail::inline families {
namespace {

class MultinomialModel final : public Model, public CubeMap {
 public:
  MultinomialModel(double n, std::vector<double> p)
      : Model(multinomial_family(), {n, std::move(p)}),
        n_(require_whole("multinomial", "n", n, 0)),
        p_(require_probabilities("multinomial", "p", argument(1).vector())),
        order_(
            require_count("multinomial", "the length of p", std::ssize(p_), 1, limits::dimension)),
        conditional_p_(p_.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    std::sort(order_.begin(), order_.end(),
              [&](Index i, Index j) { return std::pair(p_[i], i) < std::pair(p_[j], j); });
    CompensatedSum rest;
    for (auto i = order_.rbegin(); i != order_.rend(); ++i) {
      rest.add(p_[*i]);
      conditional_p_[*i] = p_[*i] / rest.value();
    }
  }

  [[nodiscard]] Index dimension() const override { return std::ssize(p_); }
  [[nodiscard]] std::span<const double> probabilities() const { return p_; }
  [[nodiscard]] Space space_of(Index /*coordinate*/) const override { return Space::discrete; }

  [[nodiscard]] SharedModel marginal_of(Index coordinate) const override {
    return Access::built_in_model(Binomial(n_, p_[coordinate]));
  }

  void draw(RandomStream& stream, Points& out) const override {
    Batch left;
    std::fill_n(left + 0, out.size(), n_);
    for (const Index i : order_) {
      const std::span<double> counts = out.values(i);
      for (Index k = 0; k < out.size(); ++k) {
        draw_binomial(left[k], conditional_p_[i], stream, counts.subspan(k, 1));
        left[k] -= counts[k];
      }
    }
  }

  [[nodiscard]] SharedMap cube_map() const override { return {SharedMap(), this}; }
  [[nodiscard]] Index width() const override { return std::max<Index>(dimension() - 1, 1); }

  void map(Uniforms uniforms, Points& out, double* log_weights) const override {
    const Index n = out.size();
    Batch left;
    Batch log_chances;
    std::fill_n(left + 0, n, n_);
    std::fill_n(log_chances + 0, n, 0.0);
    for (Index row = 0; row < dimension() - 1; ++row) {
      double* counts = out.values(order_[row]).data();
      invert_binomials(n, left, conditional_p_[order_[row]], uniforms[row], counts, log_chances);
      std::transform(left + 0, left + n, counts, left + 0, std::minus{});
    }
    std::copy_n(left + 0, n, out.values(order_.back()).begin());
    Batch log_masses;
    log_density(out, log_masses.first(n));
    for (Index k = 0; k < n; ++k) {
      log_weights[k] += log_masses[k] - log_chances[k];
    }
  }

  void log_density(const Points& points, std::span<double> out) const override {
    Batch left;
    Batch terms;
    std::fill_n(left + 0, points.size(), n_);
    std::fill(out.begin(), out.end(), -poisson_log_mass(n_, n_));
    for (Index i = 0; i < dimension(); ++i) {
      const std::span<const double> counts = points.values(i);
      poisson_log_masses(rate_of(n_, p_[i]), points.size(), counts.data(), terms);
      for (Index k = 0; k < points.size(); ++k) {
        out[k] += terms[k];
        left[k] -= counts[k];
      }
    }
    for (Index k = 0; k < points.size(); ++k) {
      out[k] = left[k] == 0 ? std::min(out[k], 0.0) : -infinity;
    }
  }

  [[nodiscard]] std::optional<Interval> support_of(Index coordinate) const override {
    // A probability may round to 1 although others are positive.
    const bool is_alone = dimension() == 1 || p_[order_[dimension() - 2]] == 0;
    return p_[coordinate] == 0 ? Interval{0, 0} : Interval{is_alone ? n_ : 0, n_};
  }

  [[nodiscard]] std::optional<Moments> moments_of(Index coordinate) const override {
    return Binomial(n_, p_[coordinate]).moments();
  }

  [[nodiscard]] std::optional<Matrix> covariance_matrix() const override {
    return symmetric_matrix(
        dimension(), [this](Index i, Index j) { return n_ * p_[i] * ((i == j ? 1 : 0) - p_[j]); });
  }

  [[nodiscard]] std::optional<double> known_entropy() const override {
    CompensatedSum sum;
    sum.add(poisson_log_mass(n_, n_));
    for (const double p : p_) {
      sum.add(count_cross_entropy(
          n_ * p, n_ * p * (1 - p),
          [&](Index n, const double* k, double* out) { binomial_log_masses(n_, p, n, k, out); },
          [&](Index n, const double* k, double* out) {
            poisson_log_masses(rate_of(n_, p), n, k, out);
          }));
    }
    return std::max(sum.value(), 0.0);
  }

 private:
  double n_;
  std::vector<double> p_;
  /// The categories from the rarest up, so that no conditional probability but the last exceeds
  /// 1/2.
  std::vector<Index> order_;
  /// Each category's probability, given that a trial is in none that comes earlier in `order_`.
  std::vector<double> conditional_p_;
};

}  // namespace

std::span<const double> multinomial_probabilities(const Model& model) {
  return static_cast<const MultinomialModel&>(model).probabilities();
}

const Family& multinomial_family() {
  static const Family family{.name = "multinomial",
                             .parameters = {{"n"}, {"p", {}, {ParameterValue::Kind::vector}}},
                             .make = [](const Arguments& arguments) -> AnyDistribution {
                               return Multinomial(arguments[0].number(), arguments[1].vector());
                             }};
  return family;
}

}  // namespace detail::inline families

Multinomial::Multinomial(double n, std::vector<double> p)
    : ShapedHandle(std::make_shared<const detail::MultinomialModel>(n, std::move(p))) {}

}  // namespace relent
