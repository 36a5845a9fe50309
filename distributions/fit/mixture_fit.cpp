// Expectation maximisation (Dempster, Laird and Rubin 1977). It finds a local maximum, so it runs
// from the present parameters and from equal slices of the data, and keeps the likelier result.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <stdexcept>
#include <string>

#include "core/checks.hpp"
#include "core/compensated_sum.hpp"
#include "distributions/families/families.hpp"
#include "distributions/fit/fit.hpp"
#include "math/arrays.hpp"
#include "math/constants.hpp"
#include "math/scalar.hpp"
#include "relent/composite.hpp"

namespace relent::detail::inline fit {
namespace {

using Kind = ParameterValue::Kind;
using Responsibilities = std::vector<double>;

struct Candidate {
  std::vector<double> weights;
  std::vector<AnyDistribution> components;
  /// The mean over the points.
  double log_likelihood = -infinity;
};

std::string label(std::size_t k) { return "components[" + std::to_string(k) + "]"; }

bool is_normal(const AnyDistribution& component) {
  const Model& model = Access::model(component);
  return model.is_of(normal_family()) || model.is_of(multivariate_normal_family());
}

/// EM never parts two free components that start alike, and would stop on a saddle.
bool has_equal_free_components(const Candidate& start, const FixedParameters& fixed) {
  std::set<std::string> seen;
  for (std::size_t k = 0; k < start.components.size(); ++k) {
    const bool is_free = start.weights[k] > 0 && !fixed.within("components", k).contains("");
    if (is_free && !seen.insert(start.components[k].spec()).second) {
      return true;
    }
  }
  return false;
}

class ExpectationMaximisation {
 public:
  ExpectationMaximisation(const Observations& data, const FixedParameters& fixed)
      : data_(data), fixed_(&fixed) {
    for (Index c = 0; c < data.dimension; ++c) {
      columns_.push_back(data.column(c));
    }
  }

  [[nodiscard]] Candidate from(Candidate candidate) const {
    constexpr int most_cycles = 3000;
    double longest = 2;
    std::vector<Responsibilities> shares = expect(candidate);
    for (int cycle = 1; cycle <= most_cycles; ++cycle) {
      const double before = candidate.log_likelihood;
      shares = accelerated_cycle(std::move(shares), candidate, longest);
      const double gain = candidate.log_likelihood - before;
      // With more components than the data need, the top is a ridge along which EM creeps. It ends
      // there when as many cycles again would add under a hundredth of a nat in all.
      if (gain <= 1e-13 ||
          (cycle >= 50 && gain * cycle * static_cast<double>(data_.size()) < 0.01)) {
        maximise(shares, candidate);
        return candidate;
      }
    }
    refuse("EM has not converged in " + std::to_string(4 * most_cycles) + " steps");
  }

  /// Gives each component a slice of the data along their widest coordinate.
  [[nodiscard]] Candidate sliced(Candidate candidate) const {
    const auto widest = std::ranges::max_element(columns_, {}, [](const auto& column) {
      return std::ranges::max(column) - std::ranges::min(column);
    });
    std::vector<Index> points(data_.size());
    std::iota(points.begin(), points.end(), 0);
    std::ranges::stable_sort(points, {}, [&](Index i) { return (*widest)[i]; });
    std::vector<std::pair<double, std::size_t>> order;
    for (std::size_t k = 0; k < candidate.weights.size(); ++k) {
      if (candidate.weights[k] > 0) {
        const AnyDistribution& component = candidate.components[k];
        order.emplace_back(
            is_normal(component) ? component.moments(widest - columns_.begin()).mean : 0, k);
      }
    }
    std::sort(order.begin(), order.end());
    std::vector<Responsibilities> shares(candidate.weights.size(), Responsibilities(points.size()));
    for (std::size_t i = 0; i < points.size(); ++i) {
      shares[order[i * order.size() / points.size()].second][points[i]] = data_.weight(points[i]);
    }
    maximise(shares, candidate);
    return candidate;
  }

 private:
  /// Two steps of EM, and two more from responsibilities that are extrapolated from those, if that
  /// is better: SQUAREM (Varadhan and Roland 2008). `longest` adapts, and limits the extrapolation.
  std::vector<Responsibilities> accelerated_cycle(std::vector<Responsibilities> start,
                                                  Candidate& candidate, double& longest) const {
    maximise(start, candidate);
    const std::vector<Responsibilities> first = expect(candidate);
    maximise(first, candidate);
    std::vector<Responsibilities> second = expect(candidate);
    double slopes = 0;
    double bends = 0;
    for (std::size_t k = 0; k < start.size(); ++k) {
      for (Index i = 0; i < data_.size(); ++i) {
        slopes += square(first[k][i] - start[k][i]);
        bends += square(second[k][i] - 2 * first[k][i] + start[k][i]);
      }
    }
    const double length = std::min(std::sqrt(slopes / bends), longest);
    if (!(length > 1)) {
      return second;
    }
    for (std::size_t k = 0; k < start.size(); ++k) {
      for (Index i = 0; i < data_.size(); ++i) {
        const double bend = second[k][i] - 2 * first[k][i] + start[k][i];
        start[k][i] =
            std::max(0.0, start[k][i] + length * (2 * (first[k][i] - start[k][i]) + length * bend));
      }
    }
    try {
      Candidate ahead = candidate;
      maximise(start, ahead);
      maximise(expect(ahead), ahead);
      start = expect(ahead);
      if (ahead.log_likelihood >= candidate.log_likelihood) {
        longest = std::max(longest, 2 * length);
        candidate = std::move(ahead);
        return start;
      }
    } catch (const std::invalid_argument&) {
      // A component collapsed in the extrapolation, which the plain steps may not do.
    }
    longest = std::max(2.0, length / 2);
    return second;
  }

  /// The E step: each component's responsibility for each point. It also sets the likelihood.
  std::vector<Responsibilities> expect(Candidate& candidate) const {
    const std::vector<double> whole =
        Mixture(candidate.weights, candidate.components).log_pdf(data_.values);
    CompensatedSum sum;
    for (Index i = 0; i < data_.size(); ++i) {
      sum.add(data_.weight(i) * whole[i]);
    }
    if (!std::isfinite(sum.value())) {
      refuse("the density at some point of the data is 0 or infinite");
    }
    candidate.log_likelihood = sum.value() / static_cast<double>(data_.size());
    std::vector<Responsibilities> shares;
    for (std::size_t k = 0; k < candidate.weights.size(); ++k) {
      Responsibilities& own = shares.emplace_back(candidate.components[k].log_pdf(data_.values));
      const double log_weight = std::log(candidate.weights[k]);
      for (Index i = 0; i < data_.size(); ++i) {
        own[i] += log_weight - whole[i];
      }
      exp_each(data_.size(), own.data(), own.data());
      std::ranges::transform(data_.weights, own, own.begin(), std::multiplies());
    }
    return shares;
  }

  void maximise(const std::vector<Responsibilities>& shares, Candidate& candidate) const {
    std::vector<double> counts(shares.size());
    for (std::size_t k = 0; k < shares.size(); ++k) {
      if (candidate.weights[k] == 0) {
        continue;
      }
      counts[k] = weighted_sum(data_.size(), shares[k].data(), 1);
      const FixedParameters fixed = fixed_->within("components", k);
      if (fixed.contains("")) {
        continue;
      }
      if (!(counts[k] > 0)) {
        refuse(label(k) + " is left with none of the data");
      }
      try {
        candidate.components[k] =
            refitted(Access::model(candidate.components[k]), shares[k], counts[k], fixed);
      } catch (const std::invalid_argument& error) {
        refuse(label(k) +
               " collapses onto points with no spread, where the likelihood has no maximum (" +
               error.what() + ")");
      }
    }
    if (!fixed_->contains("weights")) {
      const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
      std::ranges::transform(counts, candidate.weights.begin(),
                             [=](double count) { return count / total; });
    }
  }

  [[nodiscard]] AnyDistribution refitted(const Model& normal, const Responsibilities& shares,
                                         double count, const FixedParameters& fixed) const {
    Arguments arguments = normal.arguments();
    const bool is_scalar = arguments[0].kind() == Kind::number;
    std::vector<double> mean =
        is_scalar ? std::vector{arguments[0].number()} : arguments[0].vector();
    if (!fixed.contains(normal.family().parameters[0].name)) {
      // Measured from the point of greatest share, so that equal points give exactly their value.
      const Index pivot = std::ranges::max_element(shares) - shares.begin();
      for (Index c = 0; c < data_.dimension; ++c) {
        const long double origin = columns_[c][pivot];
        long double sum = 0;
        for (Index i = 0; i < data_.size(); ++i) {
          sum += shares[i] * (columns_[c][i] - origin);
        }
        mean[c] = static_cast<double>(origin + sum / count);
      }
      arguments[0] = is_scalar ? ParameterValue(mean[0]) : ParameterValue(mean);
    }
    const auto covariance = [&](Index a, Index b) {
      long double sum = 0;
      for (Index i = 0; i < data_.size(); ++i) {
        sum += static_cast<long double>(shares[i]) * (columns_[a][i] - mean[a]) *
               (columns_[b][i] - mean[b]);
      }
      return sum / count;
    };
    if (!fixed.contains(normal.family().parameters[1].name)) {
      arguments[1] = is_scalar ? ParameterValue(static_cast<double>(std::sqrt(covariance(0, 0))))
                               : cov_of_kind(arguments[1].kind(), covariance);
    }
    return normal.family().make(arguments);
  }

  template <class Covariance>
  [[nodiscard]] ParameterValue cov_of_kind(Kind kind, const Covariance& covariance) const {
    const Index d = data_.dimension;
    std::vector<double> diagonal(d);
    for (Index a = 0; a < d; ++a) {
      diagonal[a] = static_cast<double>(covariance(a, a));
    }
    if (kind == Kind::number) {
      return weighted_sum(d, diagonal.data(), 1 / static_cast<double>(d));
    }
    if (kind == Kind::vector) {
      return diagonal;
    }
    Matrix cov(d, diagonal);
    for (Index a = 0; a < d; ++a) {
      for (Index b = 0; b < a; ++b) {
        cov[a][b] = cov[b][a] = static_cast<double>(covariance(a, b));
      }
    }
    return cov;
  }

  Observations data_;
  const FixedParameters* fixed_;
  Matrix columns_;
};

}  // namespace

AnyDistribution fit_mixture(const Model& model, const Observations& data,
                            const FixedParameters& fixed) {
  const Candidate start{model.argument(0).vector(), model.argument(1).distributions()};
  for (std::size_t k = 0; k < start.components.size(); ++k) {
    if (start.weights[k] > 0 && !is_normal(start.components[k]) &&
        !fixed.within("components", k).contains("")) {
      refuse("fit: a mixture's components must be normal or fixed, but " + label(k) + " is " +
             start.components[k].spec());
    }
  }
  const ExpectationMaximisation em(data, fixed);
  std::optional<Candidate> best;
  std::string failure;
  for (const bool slices : {false, true}) {
    if (!slices && has_equal_free_components(start, fixed)) {
      continue;
    }
    try {
      Candidate reached = em.from(slices ? em.sliced(start) : start);
      // The margin keeps the components in the user's order when both runs reach one maximum.
      if (!best || reached.log_likelihood > best->log_likelihood + 1e-9) {
        best = std::move(reached);
      }
    } catch (const std::invalid_argument& error) {
      failure = error.what();
    }
  }
  if (!best) {
    refuse("fit: in the mixture, " + failure);
  }
  return Mixture(best->weights, best->components);
}

}  // namespace relent::detail::inline fit
