#include "estimators/smc/draws.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "estimators/qmc/sobol_batches.hpp"
#include "estimators/smc/verdicts.hpp"
#include "math/batch.hpp"
#include "math/scalar.hpp"

namespace relent::detail::inline smc {
namespace {

/// The part of the draws that the start makes. It bounds the weights, if the likelihood is bounded.
constexpr double start_share = 1.0 / 64;

ScrambledSobol sobol_of(const RandomStream& stream, Index replicate) {
  RandomStream own = stream.child(replicate);
  return ScrambledSobol(own);
}

/// Adds `count` draws to each replicate.
void extend(const TargetDensity& density, Learnt& learnt, Index count, TargetRun& run) {
  const RandomStream stream = RandomStream(learnt.seed).child(1);
  Draws& draws = learnt.draws;
  const Index first = draws.size() / replicates;
  Cloud uniforms(density.free_dimension() + CurvedMixture::extra_uniforms, count * replicates);
  std::vector<ScrambledSobol> sobols;
  for (Index r = 0; r < replicates; ++r) {
    sobols.push_back(sobol_of(stream, r));
  }
  in_parallel(uniforms.dimension(), [&](Index c) {
    Vector row(count);
    for (Index r = 0; r < replicates; ++r) {
      sobols[r].fill(c, first, row);
      for (Index j = 0; j < count; ++j) {
        uniforms[c][j * replicates + r] = row[j];
      }
    }
  });
  std::vector<Index> of_start;
  for (Index i = 0; i < uniforms.size(); ++i) {
    if (uniforms[0][i] < start_share) {
      of_start.push_back(i);
    }
    uniforms[0][i] = (uniforms[0][i] - start_share) / (1 - start_share);
  }
  Cloud y = learnt.proposal.mixture.placed(uniforms);
  RandomStream own = stream.child(replicates + first);
  y.put(of_start, density.start_draws(std::ssize(of_start), own));
  const Vector log_mixture = learnt.proposal.mixture.log_densities(y);
  const Evaluated fresh = density.at(std::move(y), run);
  draws.x.insert(draws.x.end(), fresh.x.begin(), fresh.x.end());
  draws.log_density.insert(draws.log_density.end(), fresh.log_density.begin(),
                           fresh.log_density.end());
  draws.log_weights.resize(draws.log_density.size());
  double* const log_weights = &draws.log_weights[first * replicates];
  for_each_block(uniforms.size(), [&](Index start, Index n) {
    for (Index i = start; i < start + n; ++i) {
      const double log_proposal = log_add_exp(std::log1p(-start_share) + log_mixture[i],
                                              std::log(start_share) + fresh.log_start[i]);
      log_weights[i] = fresh.log_density[i] == -infinity
                           ? -infinity
                           : fresh.log_density[i] + (fresh.log_jacobian[i] - log_proposal);
    }
  });
  learnt.evaluations += uniforms.size();
}

}  // namespace

void extend_draws(const Model& model, Index count, const RandomStream& stream, Draws& draws,
                  Index sets) {
  const Index first = draws.size() / sets;
  const Index each = std::max<Index>(count / sets, 1) - first;
  if (each <= 0) {
    return;
  }
  const Index dimension = model.dimension();
  draws.log_weights.resize((first + each) * sets);
  draws.log_density.resize(draws.size());
  draws.x.resize(draws.size() * dimension);
  const SharedMap map = model.has_cube_map() ? model.cube_map() : nullptr;
  for (Index r = 0; r < sets; ++r) {
    Index next = first * sets + r;
    RandomStream own = stream.child(sets + next);
    const auto take = [&](Uniforms uniforms, const double* first_weights, Points points) {
      Batch log_weights;
      if (map) {
        std::copy_n(first_weights, points.size(), +log_weights);
        map->map(uniforms, points, log_weights);
      } else {
        std::ranges::fill(log_weights.first(points.size()), 0);
        model.draw(own, points);
      }
      Batch logs;
      model.log_density(points, logs.first(points.size()));
      for (Index i = 0; i < points.size(); ++i, next += sets) {
        for (Index c = 0; c < dimension; ++c) {
          draws.x[next * dimension + c] = std::as_const(points).values(c)[i];
        }
        draws.log_density[next] = logs[i];
        draws.log_weights[next] = logs[i] > -infinity ? log_weights[i] : -infinity;
      }
    };
    for_each_sobol_batch(sobol_of(stream, r), map ? map->width() : 0, dimension, first, each, take);
  }
}

std::shared_ptr<const Learnt> UnnormalizedState::last() const {
  const std::scoped_lock lock(guard_);
  return last_;
}

std::shared_ptr<const Learnt> UnnormalizedState::learn(Index budget, std::uint64_t seed,
                                                       bool may_relearn, TargetRun& run) const {
  std::shared_ptr<const Learnt> kept = last();
  // A larger budget may find a better proposal, and is the remedy for a poor one.
  if (kept && may_relearn && budget > (kept->warnings.empty() ? 8 : 3) * kept->budget / 2) {
    kept = nullptr;
  }
  if (kept && kept->seed == seed && budget < kept->evaluations + replicates) {
    return kept;
  }
  auto learnt = std::make_shared<Learnt>();
  if (!kept) {
    learnt->proposal = adapt_by_tempering(density_, budget, RandomStream(seed).child(0), run);
    learnt->budget = budget;
    learnt->evaluations = learnt->proposal.evaluations;
  } else if (kept->seed == seed) {
    *learnt = *kept;
  } else {
    learnt->proposal = kept->proposal;
    learnt->budget = kept->budget;
  }
  learnt->seed = seed;
  while (learnt->draws.size() == 0 ||
         (learnt->evaluations + replicates <= budget && !run.stopped())) {
    const Index left = run.stopped() ? 0 : (budget - learnt->evaluations) / replicates;
    extend(density_, *learnt, std::clamp<Index>(left, learnt->draws.size() == 0 ? 2 : 1, 256), run);
  }
  check_weights(density_, run, *learnt);
  if (!run.stopped()) {
    const std::scoped_lock lock(guard_);
    last_ = learnt;
  }
  return learnt;
}

}  // namespace relent::detail::inline smc
