#pragma once

#include <optional>
#include <vector>

#include "relent/compare.hpp"
#include "relent/study.hpp"

// Mutual information is the divergence of a joint distribution from the product of its marginals.
namespace relent {

struct MutualInformationOptions {
  /// With Divergence::tv() the result is Borgonovo's δ.
  Divergence divergence = Divergence::kl();
  /// More columns of the same rows, for the information that is left once they are known. KL only.
  std::optional<Sample> given{};
  EstimateOptions estimate{};
};

/// Row i of `x` goes with row i of `y`. The p-value is against independence.
EstimateWithPValue mutual_information(const Sample& x, const Sample& y,
                                      const MutualInformationOptions& options = {});

/// The same for each column of `x` alone.
std::vector<ColumnEstimate> mutual_information_by_column(
    const Sample& x, const Sample& y, const MutualInformationOptions& options = {});

/// Parts of a joint distribution, as its coordinates from 0.
struct Coordinates {
  std::vector<Index> x{};
  std::vector<Index> y{};
  std::vector<Index> given{};
};

/// By a closed form, quadrature or sampling where the parts' densities are known, and otherwise
/// from draws as from a sample.
Estimate mutual_information(const Distribution& joint, const Coordinates& parts,
                            const MutualInformationOptions& options = {});

/// Measures estimators of the mutual information, by default classifier, knn and knn-textbook.
Study study_mutual_information(const Distribution& joint, const Coordinates& parts,
                               const StudyOptions& options = {});

}  // namespace relent
