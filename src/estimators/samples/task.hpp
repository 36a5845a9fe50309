#pragma once

#include <array>
#include <optional>
#include <string>

#include "engine/task.hpp"
#include "relent/sample.hpp"

namespace relent::detail::inline samples {

/// A value for each of p and q.
template <class T>
struct BySource : std::array<T, 2> {
  T& operator[](Source source) { return source == Source::p ? this->front() : this->back(); }
  const T& operator[](Source source) const {
    return source == Source::p ? this->front() : this->back();
  }
};

/// One side: a sample, a model, or neither for the measure whose density is 1 everywhere. KL from
/// that measure is minus the entropy.
struct Operand {
  const Sample* sample = nullptr;
  const Model* model = nullptr;
  /// What messages call it.
  std::string name{};
  /// So many of the sample's rows are worth one that is independent.
  double autocorrelation_time = 1;
};

/// The work of one pair, of which one side at least is a sample.
struct SampleTask {
  const Formula& formula;
  BySource<Operand> sides;
  /// For draws from a model. Nothing else depends on the seed.
  RandomStream stream;
  std::optional<Index> neighbors;
  Index threads;
  ProgressMonitor& monitor;
  const LogRatioEstimators& estimators;  ///< For the classifier. Empty for its own.

  [[nodiscard]] bool has_two_samples() const {
    return sides[Source::p].sample != nullptr && sides[Source::q].sample != nullptr;
  }
  /// The first side that is a sample.
  [[nodiscard]] Source sampled() const {
    return sides[Source::p].sample != nullptr ? Source::p : Source::q;
  }
  [[nodiscard]] Index dimension() const { return sides[sampled()].sample->dimension(); }
  [[nodiscard]] const Model* model() const { return sides[opposite(sampled())].model; }
  /// Whether mass of `source` where the other side has none makes the divergence infinite.
  [[nodiscard]] bool is_unbounded(Source source) const {
    return !formula.growth(source).is_bounded();
  }
};

/// The result for a sample against itself.
inline PairEstimate same_rows() {
  return {.warnings = {{"ties", "p and q have the same rows, so the value is 0."}}};
}

/// Refuses the divergences that nearest neighbours cannot estimate.
void require_learnable_by_knn(const Formula& formula);
PairEstimate estimate_by_knn(const SampleTask& task);
PairEstimate estimate_by_textbook_knn(const SampleTask& task);
PairEstimate estimate_by_counts(const SampleTask& task);

/// Whether a sample is of whole numbers or categories, and at most this share of its rows occur
/// only once.
bool suits_counts(const Sample& sample, double most_singles);

}  // namespace relent::detail::inline samples
