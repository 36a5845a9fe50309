#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "relent/sample.hpp"

namespace relent {

/// A fitted model. It returns its estimate of log(p/q) for each of some rows, given one after
/// another. It need be right only up to a shift and a positive factor.
using LogRatio = std::function<std::vector<double>(Values rows)>;

/// A way to learn log(p/q) from two samples. Method::classifier fits each estimator to several
/// parts of the rows, scores the other rows with it, and weights the estimators by their loss
/// there.
class LogRatioEstimator {
 public:
  /// What is done to each column, over the rows of both samples together, before a fit sees it.
  enum class Features {
    normal_scores,  ///< The normal quantile of each value's rank.
    standardized,   ///< A shift and a scale, with far values pulled in.
  };

  virtual ~LogRatioEstimator() = default;

  /// The samples may differ in size and have weights. An empty result abstains. It is called from
  /// several threads at once.
  [[nodiscard]] virtual LogRatio fit(const Sample& p, const Sample& q,
                                     std::uint64_t seed) const = 0;
  [[nodiscard]] virtual Features features() const { return Features::normal_scores; }
};

using LogRatioEstimators = std::vector<std::shared_ptr<const LogRatioEstimator>>;

/// Logistic regression on smooth terms, normal mixtures, boosted trees and counts of neighbours.
LogRatioEstimators default_log_ratio_estimators();

}  // namespace relent
