// The mutual information and the entropy of a distribution.
#include <algorithm>
#include <cmath>
#include <set>

#include "api/columns.hpp"
#include "api/information.hpp"
#include "api/methods.hpp"
#include "api/options.hpp"
#include "core/checks.hpp"
#include "distributions/composite/marginals.hpp"
#include "engine/result.hpp"
#include "relent/composite.hpp"

namespace relent {
namespace detail::inline api {
namespace {

void require_parts(const Distribution& joint, const Coordinates& parts) {
  if (parts.x.empty() || parts.y.empty()) {
    refuse("mutual information needs at least one coordinate in each of x and y");
  }
  std::set<Index> seen;
  for (const Index c : joined(joined(parts.x, parts.y), parts.given)) {
    require_count("mutual information", "a coordinate, from 0,", c, 0, joint.dimension() - 1);
    if (!seen.insert(c).second) {
      refuse("mutual information: coordinate " + std::to_string(c) + ", from 0, is given twice");
    }
  }
}

/// The distribution of x and y together, and the product of their marginals. Both may borrow from
/// `whole`.
std::optional<std::array<AnyDistribution, 2>> joint_and_product(const AnyDistribution& whole,
                                                                const std::vector<Index>& x,
                                                                const std::vector<Index>& y) {
  const Model& model = Access::model(whole);
  const std::optional<AnyDistribution> of_x = marginal_over(model, x);
  const std::optional<AnyDistribution> of_y = marginal_over(model, y);
  if (!of_x || !of_y) {
    return std::nullopt;
  }
  if (const std::optional<AnyDistribution> both = marginal_over(model, joined(x, y))) {
    return {{*both, JointIndependent({*of_x, *of_y})}};
  }
  if (const std::optional<AnyDistribution> both = marginal_over(model, joined(y, x))) {
    return {{*both, JointIndependent({*of_y, *of_x})}};
  }
  return std::nullopt;
}

/// `options` has a seed, and how many rows to draw.
Estimate information_of_draws(const Distribution& joint, const Coordinates& parts,
                              const Divergence& divergence, EstimateOptions options) {
  const Index size = std::exchange(options.n_samples, std::nullopt).value_or(32'768);
  require_count("mutual information", "n_samples", size, 16,
                limits::sample_values / joint.dimension());
  const Sample draws(joint.rvs(size, options.seed.value_or(0)), joint.dimension());
  const EstimateWithPValue found = mutual_information(
      columns_of(draws, parts.x), columns_of(draws, parts.y), {divergence, std::nullopt, options});
  return to_estimate(found.detail_data());
}

Estimate exact_estimate(double value) { return to_estimate({.values = {value}}); }

/// For KL it is the product's entropy less the joint's, which is exact if both are known.
Estimate between_joint_and_product(const Divergence& divergence,
                                   const std::array<AnyDistribution, 2>& sides,
                                   const EstimateOptions& options) {
  const bool may_be_exact = options.method == Method::exact ||
                            (options.method == Method::automatic && !options.n_samples);
  const std::optional<double> of_joint =
      may_be_exact && divergence.name() == "kl" ? sides[0].known_entropy() : std::nullopt;
  const std::optional<double> of_product = of_joint ? sides[1].known_entropy() : std::nullopt;
  return of_joint && of_product && std::isfinite(*of_product - *of_joint)
             ? exact_estimate(std::max(*of_product - *of_joint, 0.0))
             : estimate(divergence, sides[0], sides[1], options);
}

}  // namespace
}  // namespace detail::inline api

Estimate mutual_information(const Distribution& joint, const Coordinates& parts,
                            const MutualInformationOptions& options) {
  using namespace detail;
  require_parts(joint, parts);
  if (options.given) {
    refuse("mutual information: for a distribution, what is given is among the coordinates");
  }
  const Side whole(joint);
  const Method method = options.estimate.method;
  return by_chain_rule(
      parts, options.divergence, options.estimate,
      [&](const std::vector<Index>& x, const std::vector<Index>& y, const EstimateOptions& own) {
        const bool from_draws = method != Method::automatic && is_for_samples(method);
        if (const auto sides = joint_and_product(whole.distributions()[0], x, y);
            sides && !from_draws) {
          return between_joint_and_product(options.divergence, *sides, own);
        }
        if (method != Method::automatic && !from_draws) {
          refuse("the method " + std::string(to_string(method)) +
                 " needs the densities of x and of y, which are not known for " + joint.spec());
        }
        return information_of_draws(joint, {x, y}, options.divergence, own);
      });
}

Study study_mutual_information(const Distribution& joint, const Coordinates& parts,
                               const StudyOptions& options) {
  using namespace detail;
  require_parts(joint, parts);
  const Side whole(joint);
  const auto sides = joint_and_product(whole.distributions()[0], parts.x, parts.y);
  if (!sides || !parts.given.empty()) {
    refuse(
        "study: a reference for the mutual information needs the densities of x and of y, and "
        "nothing given");
  }
  StudyOptions own = options;
  if (own.methods.empty()) {
    own.methods = {Method::classifier, Method::knn, Method::knn_textbook};
  }
  for (StudyMethod& each : own.methods) {
    if (const std::optional<Method> method = each.method(); method && is_for_samples(*method)) {
      each = {each.name(), [&, chosen = *method](Index size, std::uint64_t seed) {
                const Estimate found = information_of_draws(
                    joint, parts, Divergence::kl(),
                    {.method = chosen, .n_samples = size, .seed = seed, .threads = 1});
                return Trial{found.value(), found.interval()};
              }};
    }
  }
  Study result = study(Divergence::kl(), (*sides)[0], (*sides)[1], own);
  result.title = "mutual information in " + joint.spec();
  return result;
}

Estimate entropy(const Distribution& distribution, const EstimateOptions& options) {
  using namespace detail;
  if ((options.method != Method::automatic && options.method != Method::exact) ||
      options.neighbors) {
    refuse("options: method and neighbors are for the entropy of a sample");
  }
  if (const std::optional<double> known = distribution.known_entropy()) {
    return exact_estimate(*known);
  }
  if (options.method == Method::exact) {
    return exact_estimate(distribution.entropy());
  }
  const std::uint64_t seed = options.seed ? *options.seed : fresh_seed();
  const Index size = std::max<Index>(check_options(options, false).n_samples, 2);
  const RandomStream root(seed);
  double count = 0;
  double mean = 0;
  double squares = 0;
  for (Index start = 0; start < size; start += 4096) {
    RandomStream stream = root.child(start);
    for (const double term :
         distribution.log_pdf(distribution.rvs(std::min<Index>(4096, size - start), stream))) {
      const double gap = -term - mean;
      mean += gap / ++count;
      squares += gap * (-term - mean);
    }
  }
  EstimateData data =
      reduce({{mean, std::sqrt(squares / (count - 1) / count), count - 1, size, Method::mc}},
             Reduction::sum);
  data.seed = seed;
  return to_estimate(std::move(data));
}

}  // namespace relent
