#include "estimators/log_ratio/estimators.hpp"

#include <algorithm>
#include <array>

#include "distributions/model/sample.hpp"

namespace relent {
namespace detail::inline log_ratio {

LabelledRows::LabelledRows(const Sample& p, const Sample& q, Index most_each)
    : dimension(p.dimension()), rows_of_p(std::min(p.size(), most_each)) {
  for (const Sample* sample : {&p, &q}) {
    const Index count = std::min(sample->size(), most_each);
    values.insert(values.end(), sample->values().begin(),
                  sample->values().begin() + count * dimension);
    labels.insert(labels.end(), count, labels.empty() ? 1 : 0);
    for (Index row = 0; row < count; ++row) {
      weights.push_back(weight_of(*sample, row));
    }
  }
  balance(labels, weights);
}

void balance(const std::vector<double>& labels, std::vector<double>& weights) {
  std::array<double, 2> sums{};
  std::array<double, 2> squares{};
  for (std::size_t i = 0; i < labels.size(); ++i) {
    sums[labels[i] > 0 ? 1 : 0] += weights[i];
    squares[labels[i] > 0 ? 1 : 0] += weights[i] * weights[i];
  }
  const double total = 2 / (squares[0] / sums[0] / sums[0] + squares[1] / sums[1] / sums[1]);
  for (std::size_t i = 0; i < labels.size(); ++i) {
    weights[i] *= total > 0 ? total / sums[labels[i] > 0 ? 1 : 0] : 0;
  }
}

}  // namespace detail::inline log_ratio

LogRatioEstimators default_log_ratio_estimators() {
  using enum LogRatioEstimator::Features;
  return {detail::boosted_trees(), detail::neighbor_counts(), detail::additive_logistic(),
          detail::normal_mixtures(standardized), detail::normal_mixtures(normal_scores)};
}

}  // namespace relent
