#include "estimators/classifier/cross_fitting.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "core/checks.hpp"
#include "core/parallel.hpp"
#include "estimators/log_ratio/estimators.hpp"
#include "estimators/log_ratio/logistic.hpp"
#include "math/batch.hpp"

namespace relent::detail::inline classifier {
namespace {

constexpr std::array<std::array<int, 2>, 6> fold_pairs{
    {{0, 1}, {2, 3}, {0, 2}, {1, 3}, {0, 3}, {1, 2}}};
constexpr int replicas = fold_count - 1;

/// One estimator's three scores of each row. They are 0 where it abstained.
using Scores = std::array<std::vector<float>, replicas>;

/// The rows of one side in two folds, thinned if it is a chain, or nothing if they are too few.
std::optional<Sample> training_sample(const PooledRows& rows, LogRatioEstimator::Features kind,
                                      Source source, const std::array<int, 2>& folds) {
  // A model takes its rows for independent, but does worse still if it has too few.
  const double time = rows.autocorrelation_time(source);
  const auto stride =
      static_cast<Index>(std::ceil(time * std::min(0.5, rows.effective_size(source) / 1024)));
  std::vector<Index> chosen;
  std::vector<double> weights;
  Index seen = 0;
  for (const Index row : rows.order()) {
    if (rows.side(row) == source && std::ranges::count(folds, rows.fold(row)) > 0 &&
        seen++ % stride == 0) {
      chosen.push_back(row);
      weights.push_back(rows.weight(row));
    }
  }
  return chosen.size() < 2 ? std::nullopt
                           : std::optional(Sample(rows.gather(kind, chosen), rows.width(),
                                                  {.weights = std::move(weights)}));
}

/// Fits to one pair of folds, and scores the other two. The three pairs that leave out a fold are
/// in different places of `fold_pairs`, by twos, so each writes its own replica.
void fit_and_score(const PooledRows& rows, const LogRatioEstimator& estimator, std::size_t pair,
                   Scores& scores) {
  const LogRatioEstimator::Features kind = estimator.features();
  const std::optional<Sample> p = training_sample(rows, kind, Source::p, fold_pairs[pair]);
  const std::optional<Sample> q = training_sample(rows, kind, Source::q, fold_pairs[pair]);
  const LogRatio model = p && q ? estimator.fit(*p, *q, pair) : LogRatio();
  std::vector<Index> held_out;
  for (Index row = 0; model && row < rows.size(); ++row) {
    if (std::ranges::count(fold_pairs[pair], rows.fold(row)) == 0) {
      held_out.push_back(row);
    }
  }
  for_each_piece(std::ssize(held_out), 4096, [&](Index start, Index n) {
    const std::vector<double> found =
        model(rows.gather(kind, std::span(held_out).subspan(start, n)));
    require_count("classifier", "the number of a model's log ratios", std::ssize(found), n, n);
    for (Index i = 0; i < n; ++i) {
      if (std::isnan(found[i])) {
        refuse("classifier: a model's log ratio is nan");
      }
      // No sample can confirm a larger ratio, and one wild score would cost a model its weight.
      scores[pair / 2][held_out[start + i]] = static_cast<float>(std::clamp(found[i], -20.0, 20.0));
    }
  });
}

/// A constant and then a weight for each estimator, from the rows outside a fold.
std::vector<double> stacking_weights(const PooledRows& rows, const std::vector<Scores>& scores,
                                     int fold) {
  constexpr Index most_rows = 1 << 16;
  std::vector<Index> chosen;
  std::vector<double> labels;
  std::vector<double> weights;
  for (Index i = 0; i < rows.size(); ++i) {
    const Index row = rows.order()[i];
    const auto stride =
        static_cast<Index>(1 + rows.effective_size(rows.side(row)) *
                                   rows.autocorrelation_time(rows.side(row)) / most_rows);
    if (rows.fold(row) != fold && i / fold_count % stride == 0) {
      chosen.push_back(row);
      labels.push_back(rows.side(row) == Source::p ? 1 : 0);
      weights.push_back(rows.weight(row));
    }
  }
  balance(labels, weights);
  LogisticProblem problem{std::vector<double>(chosen.size(), 1), {1}, labels, weights};
  for (const Scores& own : scores) {
    for (const Index row : chosen) {
      problem.features.push_back((double{own[0][row]} + own[1][row] + own[2][row]) / replicas);
    }
    problem.precisions.push_back(1);
  }
  // A prior that is narrow enough takes an estimator out.
  constexpr double excluded = 1e30;
  std::vector<double> found(problem.precisions.size());
  for (std::size_t round = 0; round <= scores.size(); ++round) {
    found = problem.solve(found);
    const auto least = std::min_element(found.begin() + 1, found.end());
    if (*least > -1e-12) {
      break;
    }
    problem.precisions[least - found.begin()] = excluded;
    *least = 0;
  }
  return found;
}

}  // namespace

std::optional<HeldOutRatios> cross_fit(const PooledRows& rows, const LogRatioEstimators& estimators,
                                       Index threads, const std::function<bool(double)>& go_on) {
  const std::vector<float> zeros(rows.size());
  std::vector scores(estimators.size(), Scores{zeros, zeros, zeros});
  const Index jobs = rows.width() == 0 ? 0 : std::ssize(estimators) * std::ssize(fold_pairs);
  std::atomic<Index> done = 0;
  std::atomic<bool> is_stopped = false;
  parallel_for(jobs, threads, [&](Index job) {
    if (!is_stopped && go_on(static_cast<double>(done++) / static_cast<double>(jobs))) {
      const std::size_t estimator = job / fold_pairs.size();
      fit_and_score(rows, *estimators[estimator], job % fold_pairs.size(), scores[estimator]);
    } else {
      is_stopped = true;
    }
  });
  if (is_stopped) {
    return std::nullopt;
  }
  std::array<std::vector<double>, fold_count> weights;
  parallel_for(fold_count, threads, [&](Index fold) {
    weights[fold] = stacking_weights(rows, scores, static_cast<int>(fold));
  });
  HeldOutRatios ratios;
  for (int replica = 0; replica < replicas; ++replica) {
    for (Index row = 0; row < rows.size(); ++row) {
      const std::vector<double>& own = weights[rows.fold(row)];
      double& ratio = ratios[replica].emplace_back(own[0]);
      for (std::size_t k = 0; k < scores.size(); ++k) {
        ratio += own[k + 1] * scores[k][replica][row];
      }
    }
  }
  return ratios;
}

std::vector<double> mean_of_replicas(const HeldOutRatios& ratios) {
  std::vector<double> mean(ratios[0].size());
  for (const std::vector<double>& replica : ratios) {
    std::ranges::transform(mean, replica, mean.begin(),
                           [](double sum, double r) { return sum + r / replicas; });
  }
  return mean;
}

}  // namespace relent::detail::inline classifier
