// Logistic regression on an orthonormal series in each column, and on products of two columns. Each
// term's prior is set by empirical Bayes from its score statistic, as in data-driven smooth tests
// (Ledwina, 1994), so a term that shows nothing costs nothing.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "estimators/log_ratio/estimators.hpp"
#include "estimators/log_ratio/logistic.hpp"
#include "math/arrays.hpp"
#include "math/dot_product.hpp"

namespace relent::detail::inline log_ratio {
namespace {

using Feature = std::vector<double>;

double inner_product(const Feature& a, const Feature& b) {
  return dot_product(std::ssize(a), a.data(), b.data());
}

void add_multiple(double factor, const Feature& from, Feature& to) {
  std::ranges::transform(to, from, to.begin(),
                         [=](double sum, double x) { return sum + factor * x; });
}

/// The first `count` of 1, z, z², z|z|, cos(2πu), cos(3πu), ..., for the normal score z = Φ⁻¹(u).
/// The powers follow the tails, and the cosines the middle.
std::vector<Feature> raw_series(Values rows, Index dimension, Index column, Index count) {
  const Index n = std::ssize(rows) / dimension;
  std::vector<Feature> terms(count, Feature(n, 1));
  for (Index i = 0; i < n; ++i) {
    const double z = terms[1][i] = rows[i * dimension + column];
    terms[2][i] = z * z;
    terms[3][i] = z * std::abs(z);
  }
  Feature first(n);
  normal_cdf_each(n, terms[1].data(), first.data());
  std::ranges::for_each(first, [](double& u) { u = std::cos(std::numbers::pi * u); });
  for (Index k = 4; k < count; ++k) {
    const Feature& last = k == 4 ? first : terms[k - 1];
    const Feature& before = k == 4 ? terms[0] : k == 5 ? first : terms[k - 2];
    for (Index i = 0; i < n; ++i) {
      terms[k][i] = 2 * first[i] * last[i] - before[i];
    }
  }
  return terms;
}

/// A term of the model: the `degree`th of a column's series, or the product of two columns' first.
struct Term {
  Index column = 0;
  Index degree = 1;
  Index other = -1;
  double variance = 0;  ///< Of its coefficient's prior. A term with 0 is left out.
  double coefficient = 0;

  /// Terms of one group share what they show of the size of such coefficients.
  [[nodiscard]] Index group() const { return other >= 0 ? 0 : degree; }
};

class AdditiveModel {
 public:
  AdditiveModel(const LabelledRows& rows, Index length, bool has_products)
      : dimension_(rows.dimension), length_(length), mixings_(rows.dimension) {
    for (Index c = 0; c < dimension_; ++c) {
      orthonormalise(rows, c);
      for (Index other = 0; other < c && has_products; ++other) {
        terms_.push_back({c, 1, other});
      }
    }
    std::vector<double> odds(rows.size());
    // A term can matter only beside others, so the residuals of a first fit are searched too.
    for (int round = 0; round < 2 && raise_priors(rows, odds); ++round) {
      odds = refit(rows);
    }
    std::erase_if(terms_, [](const Term& term) { return term.variance == 0; });
    series_.clear();
  }

  [[nodiscard]] bool is_constant() const { return terms_.empty(); }

  std::vector<double> operator()(Values rows) const {
    Feature sums(rows.size() / dimension_, intercept_);
    std::vector<Feature> linear(dimension_, Feature(sums.size()));
    for (Index c = 0; c < dimension_; ++c) {
      Feature mixed(length_);
      for (const Term& term : terms_) {
        if (term.column == c && term.other < 0) {
          add_multiple(term.coefficient, mixings_[c][term.degree], mixed);
        }
      }
      const std::vector<Feature> raw = raw_series(rows, dimension_, c, length_);
      for (Index k = 0; k < length_; ++k) {
        add_multiple(mixed[k], raw[k], sums);
      }
      add_multiple(mixings_[c][1][0], raw[0], linear[c]);
      add_multiple(mixings_[c][1][1], raw[1], linear[c]);
    }
    for (const Term& term : terms_) {
      for (std::size_t i = 0; i < sums.size() && term.other >= 0; ++i) {
        sums[i] += term.coefficient * linear[term.column][i] * linear[term.other][i];
      }
    }
    return sums;
  }

 private:
  /// Gram-Schmidt. A column of few distinct values has as few terms, and the rest become 0.
  void orthonormalise(const LabelledRows& rows, Index column) {
    std::vector<Feature>& terms =
        series_.emplace_back(raw_series(rows.values, dimension_, column, length_));
    std::vector<Feature>& mixing = mixings_[column] = std::vector(length_, Feature(length_));
    const auto n = static_cast<double>(rows.size());
    for (Index k = 0; k < length_; ++k) {
      mixing[k][k] = 1;
      for (Index j = 0; j < k; ++j) {
        const double overlap = inner_product(terms[k], terms[j]) / n;
        add_multiple(-overlap, terms[j], terms[k]);
        add_multiple(-overlap, mixing[j], mixing[k]);
      }
      const double mean_square = inner_product(terms[k], terms[k]) / n;
      const double factor = mean_square > 1e-4 ? 1 / std::sqrt(mean_square) : 0;
      for (Feature* scaled : {&terms[k], &mixing[k]}) {
        std::ranges::for_each(*scaled, [=](double& x) { x *= factor; });
      }
      if (factor > 0 && k > 0) {
        terms_.push_back({column, k});
      }
    }
  }

  [[nodiscard]] Feature values_of(const Term& term) const {
    Feature values = series_[term.column][term.degree];
    if (term.other >= 0) {
      std::ranges::transform(values, series_[term.other][1], values.begin(), std::multiplies());
    }
    return values;
  }

  /// Gives a wider prior to the terms that the residuals call for. Returns whether there are any.
  bool raise_priors(const LabelledRows& rows, const std::vector<double>& odds) {
    Feature residuals = probabilities_of(odds);
    Feature curvatures(rows.size());
    Feature noises(rows.size());
    for (Index i = 0; i < rows.size(); ++i) {
      curvatures[i] = rows.weights[i] * residuals[i] * (1 - residuals[i]);
      residuals[i] = rows.weights[i] * (rows.labels[i] - residuals[i]);
      noises[i] = residuals[i] * residuals[i];
    }
    // The largest of so many squared scores is seldom above this by chance.
    const auto threshold = [&](const Term& term) {
      const auto d = static_cast<double>(dimension_);
      return 2 + 2 * std::log(term.other >= 0 ? d * d : d * static_cast<double>(term.degree));
    };
    std::vector<double> scores;     // Squared, in units of their variance under no effect.
    std::vector<double> variances;  // Of each coefficient's estimate.
    std::vector<double> excesses(length_);
    std::vector<double> counts(length_);
    for (const Term& term : terms_) {
      Feature values = values_of(term);
      const double score = inner_product(values, residuals);
      std::ranges::for_each(values, [](double& x) { x *= x; });
      scores.push_back(score * score / (inner_product(values, noises) + 1e-9));
      variances.push_back(1 / (inner_product(values, curvatures) + 1));
      excesses[term.group()] += std::min(scores.back(), threshold(term)) - 1;
      ++counts[term.group()];
    }
    bool has_raised = false;
    for (std::size_t t = 0; t < terms_.size(); ++t) {
      Term& term = terms_[t];
      const double count = counts[term.group()];
      const double excess = excesses[term.group()];
      const double of_group = excess > 1.5 * std::sqrt(2 * count) ? excess / count : 0;
      const double variance = variances[t] * (scores[t] > threshold(term) ? scores[t] : of_group);
      has_raised = has_raised || variance > term.variance;
      term.variance = std::max(term.variance, variance);
    }
    return has_raised;
  }

  /// Fits the terms of widest prior, and returns the log odds at the rows.
  std::vector<double> refit(const LabelledRows& rows) {
    constexpr std::size_t most_terms = 256;
    std::ranges::stable_sort(terms_, std::greater(), &Term::variance);
    LogisticProblem problem{Feature(rows.size(), 1), {0.1}, rows.labels, rows.weights};
    std::vector<double> start{intercept_};
    for (Term& term : terms_) {
      term.variance = start.size() <= most_terms ? term.variance : 0;
      if (term.variance > 0) {
        std::ranges::copy(values_of(term), std::back_inserter(problem.features));
        problem.precisions.push_back(1 / term.variance);
        start.push_back(term.coefficient);
      }
    }
    const std::vector<double> found = problem.solve(start);
    intercept_ = found[0];
    for (std::size_t k = 1; k < found.size(); ++k) {
      terms_[k - 1].coefficient = found[k];
    }
    return problem.log_odds(found);
  }

  Index dimension_;
  Index length_;  ///< Of each column's series, with its constant.
  /// By column and degree: the orthonormal term as a combination of the raw ones.
  std::vector<std::vector<Feature>> mixings_;
  /// By column and degree: its values at the rows, during the fit.
  std::vector<std::vector<Feature>> series_;
  std::vector<Term> terms_;
  double intercept_ = 0;
};

class AdditiveLogistic final : public LogRatioEstimator {
  [[nodiscard]] LogRatio fit(const Sample& p, const Sample& q,
                             std::uint64_t /*seed*/) const override {
    const Index dimension = p.dimension();
    const Index length = dimension <= 4 ? 16 : dimension <= 32 ? 9 : 5;
    // This bounds the memory of the series to 64 MiB.
    const Index most_each = std::clamp<Index>((1 << 22) / (dimension * length), 64, 1 << 15);
    AdditiveModel model(LabelledRows(p, q, most_each), length, dimension <= 64);
    return model.is_constant() ? LogRatio() : LogRatio(std::move(model));
  }
};

}  // namespace

SharedEstimator additive_logistic() { return std::make_shared<AdditiveLogistic>(); }

}  // namespace relent::detail::inline log_ratio
