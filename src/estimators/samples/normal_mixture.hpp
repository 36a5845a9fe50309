#pragma once

#include <functional>
#include <vector>

#include "estimators/samples/rows.hpp"
#include "math/linear_algebra/eigensystem.hpp"

namespace relent::detail::inline samples {

struct NormalComponent {
  /// The log of its weight times its density at the mean.
  double log_peak = 0;
  double log_weight = 0;
  std::vector<double> mean{};
  /// Of the covariance.
  Eigensystem axes{};
};

using NormalMixture = std::vector<NormalComponent>;

struct MixtureFit {
  NormalMixture mixture{};
  /// The log likelihood, less a price for each parameter.
  double score = 0;
};

/// Akaike's price in nats is 1, but a search among models finds more chance structure than he
/// assumes.
inline constexpr double parameter_price = 1.5;

inline double parameters_per_component(Index dimension) {
  return static_cast<double>((dimension + 1) * (dimension + 2)) / 2;
}

/// Scaled to sum to Kish's effective size, so that weights do not pass for more evidence.
std::vector<double> effective_weights(const Rows& rows);

/// By expectation-maximisation, splitting the components for as long as that raises the score and
/// `go_on` allows. The rows are whitened. Nothing in it is random.
MixtureFit fit_normal_mixture(const Rows& rows, Index most_components,
                              const std::function<bool()>& go_on);

std::vector<double> log_densities(const NormalMixture& mixture, const Rows& rows);

}  // namespace relent::detail::inline samples
