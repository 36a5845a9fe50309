#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "relent/estimate.hpp"

// UQpy's four divergence functions, under its names and with its defaults.
namespace relent {

/// KL between normals in closed form, element by element. The arrays are equally long, except that
/// one of a single element stands for all.
Estimate gaussian_kullback_leibler_divergence(Values posterior_mu, Values posterior_sigma,
                                              Values prior_mu, Values prior_sigma,
                                              Reduction reduction = Reduction::sum);

/// The same for `Divergence::geometric_js(alpha)`.
Estimate geometric_jensen_shannon_divergence(Values posterior_mu, Values posterior_sigma,
                                             Values prior_mu, Values prior_sigma,
                                             double alpha = 0.5,
                                             Reduction reduction = Reduction::sum);

/// The fields mean what they do in EstimateOptions.
struct MCKullbackLeiblerOptions {
  Index n_samples = 1000;
  Reduction reduction = Reduction::sum;
  std::optional<std::uint64_t> seed{};
  std::optional<Index> threads{};
};

/// KL by plain Monte Carlo.
Estimate mc_kullback_leibler_divergence(const Side& posteriors, const Side& priors,
                                        const MCKullbackLeiblerOptions& options = {});

struct GeneralizedJensenShannonOptions {
  Index n_samples = 1000;
  double alpha = 0.5;
  Reduction reduction = Reduction::sum;
  std::optional<std::uint64_t> seed{};
  std::optional<Index> threads{};
  /// Empty or "cpu".
  std::string device{};
};

/// `Divergence::js(alpha)` by plain Monte Carlo, with `n_samples` from each side.
Estimate generalized_jensen_shannon_divergence(const Side& posteriors, const Side& priors,
                                               const GeneralizedJensenShannonOptions& options = {});

}  // namespace relent
