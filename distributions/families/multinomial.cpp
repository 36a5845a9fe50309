// The multinomial distribution. Its counts are independent Poisson counts given their sum, which
// yields the log mass and the entropy. Draws are a chain of binomials.
#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <utility>

#include "core/checks.hpp"
#include "core/compensated_sum.hpp"
#include "distributions/families/count_family.hpp"
#include "distributions/families/families.hpp"
#include "distributions/fit/fit.hpp"
#include "distributions/kernels/binomial_chain.hpp"
#include "distributions/kernels/count_masses.hpp"
#include "distributions/kernels/count_samplers.hpp"
#include "distributions/kernels/mass_pairs.hpp"
#include "distributions/model/cube_map.hpp"
#include "relent/discrete.hpp"
#include "relent/multivariate.hpp"

namespace relent {
namespace detail::inline families {
namespace {

constexpr std::string_view multinomial_name = "multinomial";

class MultinomialModel final : public ParametricModel, public CubeMap {
 public:
  MultinomialModel(double n, std::vector<double> p)
      : ParametricModel(multinomial_family(), {n, std::move(p)}),
        n_(require_whole(multinomial_name, "n", n, 0)),
        p_(require_probabilities(multinomial_name, "p", arguments()[1].vector())),
        order_(require_count(multinomial_name, "the length of p", std::ssize(p_), 1,
                             limits::dimension)),
        share_of_rest_(p_.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    std::sort(order_.begin(), order_.end(),
              [&](Index i, Index j) { return std::pair(p_[i], i) < std::pair(p_[j], j); });
    CompensatedSum rest;
    for (auto i = order_.rbegin(); i != order_.rend(); ++i) {
      rest.add(p_[*i]);
      share_of_rest_[*i] = p_[*i] / rest.value();
    }
  }

  [[nodiscard]] Index dimension() const override { return std::ssize(p_); }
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
        draw_binomial(left[k], share_of_rest_[i], stream, counts.subspan(k, 1));
        left[k] -= counts[k];
      }
    }
  }

  [[nodiscard]] Index width() const override { return std::max<Index>(dimension() - 1, 1); }

  void map(Uniforms uniforms, Points& out, double* log_weights) const override {
    const Index n = out.size();
    Batch left;
    Batch log_chances;
    std::fill_n(left + 0, n, n_);
    std::fill_n(log_chances + 0, n, 0.0);
    for (Index row = 0; row < dimension() - 1; ++row) {
      double* counts = out.values(order_[row]).data();
      invert_binomials(n, left, share_of_rest_[order_[row]], uniforms[row], counts, log_chances);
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

  // With unequal n the two share no point, which the supports of single coordinates do not show.

  [[nodiscard]] std::optional<double> kl_to(const Model& q) const override {
    const auto* other = dynamic_cast<const MultinomialModel*>(&q);
    if (other == nullptr) {
      return std::nullopt;
    }
    return other->n_ == n_ ? kl_of_trials(n_, pair_masses(p_, other->p_)) : infinity;
  }

  [[nodiscard]] std::optional<double> log_affinity(const Model& q, double alpha) const override {
    const auto* other = dynamic_cast<const MultinomialModel*>(&q);
    if (other == nullptr) {
      return std::nullopt;
    }
    return other->n_ == n_ ? log_affinity_of_trials(n_, pair_masses(p_, other->p_), alpha)
                           : (alpha - 1) * infinity;
  }

  [[nodiscard]] AnyDistribution fitted(const Observations& data,
                                       const FixedParameters& held) const override {
    constexpr std::string_view owner = "fit of multinomial";
    const auto total = [&](Index k) {
      const auto point = data.values.subspan(k * dimension(), dimension());
      return std::accumulate(point.begin(), point.end(), 0.0);
    };
    const double n = held.holds("n", true) ? n_ : total(0);
    std::vector<double> shares(p_.size());
    for (Index k = 0; k < data.size(); ++k) {
      for (Index i = 0; i < dimension(); ++i) {
        shares[i] +=
            require_whole(owner, "each number in the data", data.values[k * dimension() + i], 0);
      }
      if (total(k) != n) {
        refuse_value(owner, "the sum of each point", "n = " + ParameterValue(n).spec(), total(k));
      }
    }
    if (held.holds("p") || n == 0) {
      return Multinomial(n, arguments()[1].vector());
    }
    for (double& share : shares) {
      share /= n * static_cast<double>(data.size());
    }
    return Multinomial(n, shares);
  }

 private:
  double n_;
  std::vector<double> p_;
  /// The rarest category first, so that no share but the last, which is 1, exceeds 1/2.
  std::vector<Index> order_;
  std::vector<double> share_of_rest_;
};

AnyDistribution make_multinomial(const Arguments& arguments) {
  return Multinomial(arguments[0].number(), arguments[1].vector());
}

}  // namespace

const Family& multinomial_family() {
  static const Family family{.name = multinomial_name,
                             .parameters = {{"n"}, {"p", {}, {ParameterValue::Kind::vector}}},
                             .make = make_multinomial};
  return family;
}

}  // namespace detail::inline families

Multinomial::Multinomial(double n, std::vector<double> p)
    : ShapedHandle(std::make_shared<const detail::MultinomialModel>(n, std::move(p))) {}

}  // namespace relent
