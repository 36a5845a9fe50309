// UQpy's four functions.
#include "relent/functional.hpp"

#include "api/between_normals.hpp"
#include "core/checks.hpp"
#include "core/parallel.hpp"

namespace relent {
namespace detail::inline api {
namespace {

Estimate on_arrays(std::string_view owner, const GaussianPair<Values>& arrays, double alpha,
                   Reduction reduction) {
  return to_estimate(between_normals(owner, arrays, alpha, reduction, thread_count({})));
}

template <class Options>
EstimateOptions plain_sampling(const Options& options) {
  return {.method = Method::mc,
          .n_samples = options.n_samples,
          .seed = options.seed,
          .threads = options.threads,
          .reduction = options.reduction};
}

}  // namespace
}  // namespace detail::inline api

Estimate gaussian_kullback_leibler_divergence(Values posterior_mu, Values posterior_sigma,
                                              Values prior_mu, Values prior_sigma,
                                              Reduction reduction) {
  return detail::on_arrays("gaussian_kullback_leibler_divergence",
                           {posterior_mu, posterior_sigma, prior_mu, prior_sigma}, 0, reduction);
}

Estimate geometric_jensen_shannon_divergence(Values posterior_mu, Values posterior_sigma,
                                             Values prior_mu, Values prior_sigma, double alpha,
                                             Reduction reduction) {
  constexpr std::string_view owner = "geometric_jensen_shannon_divergence";
  return detail::on_arrays(owner, {posterior_mu, posterior_sigma, prior_mu, prior_sigma},
                           detail::require_probability(owner, "alpha", alpha), reduction);
}

Estimate mc_kullback_leibler_divergence(const Side& posteriors, const Side& priors,
                                        const MCKullbackLeiblerOptions& options) {
  return kl_divergence(posteriors, priors, detail::plain_sampling(options));
}

Estimate generalized_jensen_shannon_divergence(const Side& posteriors, const Side& priors,
                                               const GeneralizedJensenShannonOptions& options) {
  detail::require_cpu("generalized_jensen_shannon_divergence", options.device);
  return estimate(Divergence::js(options.alpha), posteriors, priors,
                  detail::plain_sampling(options));
}

}  // namespace relent
