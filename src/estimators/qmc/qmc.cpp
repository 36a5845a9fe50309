// Randomised quasi-Monte Carlo: the mean of independent replicates of an evenly spread point set,
// with the error that their scatter shows.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/checks.hpp"
#include "core/divide_up.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "engine/delta_method.hpp"
#include "engine/stopping.hpp"
#include "estimators/monte_carlo/diagnostics.hpp"
#include "estimators/monte_carlo/monte_carlo.hpp"
#include "estimators/qmc/bounds.hpp"
#include "estimators/qmc/point_set.hpp"
#include "estimators/qmc/qmc.hpp"
#include "estimators/quadrature/quadrature.hpp"

namespace relent::detail::inline qmc {
namespace {

// More replicates would each have a higher discrepancy, and fewer would give a noisy error.
constexpr Index usual_replicates = 16;
// A replicate that cannot grow is of no use until it is whole, so this bounds what a stop throws
// away.
constexpr Index largest_fixed_replicate = Index{1} << 22;

/// A count of samples, divided among replicates as evenly as it can be.
struct Division {
  Index n_samples;
  Index replicates;

  /// The samples of the first `count` replicates.
  [[nodiscard]] Index total(Index count) const {
    return count * (n_samples / replicates) + std::min(count, n_samples % replicates);
  }
  [[nodiscard]] Index size(Index replicate) const {
    return total(replicate + 1) - total(replicate);
  }
};

class Replicates {
 public:
  Replicates(const Task& task, const PointSet& points)
      : task_(task), points_(points), growing_(task, std::vector<SumTree>(usual_replicates)) {}

  PairEstimate estimate_at(Index n_samples) {
    PairEstimate result = points_.is_extensible() ? grown(n_samples) : from_scratch(n_samples);
    if (result.n_samples > best_.n_samples) {
      best_ = std::move(result);
    }
    return best_;
  }

 private:
  /// Empty past the replicate's end.
  [[nodiscard]] Sums sum_block(const Division& division, Index replicate, Index block) const {
    const Index size = division.size(replicate);
    const Index first = block * block_size;
    return first < size ? points_.sum(task_.stream.child(replicate), size, first,
                                      std::min(block_size, size - first))
                        : Sums();
  }

  /// `estimates` has a sample for each replicate.
  [[nodiscard]] PairEstimate close(const Sums& estimates, Index n_samples) const {
    PairEstimate result = delta_method(task_.formula(), {estimates.data(), 1});
    result.n_samples = n_samples;
    return result;
  }

  PairEstimate from_scratch(Index n_samples) {
    const Division division{n_samples, std::max(std::min(n_samples, usual_replicates),
                                                divide_up(n_samples, largest_fixed_replicate))};
    // Padded with empty blocks, each replicate is a whole subtree.
    const auto blocks = static_cast<Index>(
        std::bit_ceil(static_cast<std::uint64_t>(divide_up(division.size(0), block_size))));
    if (!task_.tolerance) {
      task_.progress.expect(division.replicates * blocks * block_size);
    }
    BlockScheduler loop(task_, {SumTree(0, blocks)});
    loop.run_until(division.replicates * blocks, usual_replicates,
                   [&](Index /*index*/, SumTree& branch, Index end) {
                     for (Index i = branch.end(); i < end; ++i) {
                       branch.add_block(sum_block(division, i / blocks, i % blocks));
                     }
                   });
    // A stop that leaves too few replicates for an error is answered with small ones.
    const Index whole = loop.blocks_done() / blocks;
    return whole < std::min<Index>(4, division.replicates)
               ? from_scratch(usual_replicates * block_size)
               : close(loop.trees().front().total(), division.total(whole));
  }

  PairEstimate grown(Index n_samples) {
    const Division division{n_samples, std::min(n_samples, usual_replicates)};
    const Index full = division.size(division.replicates - 1) / block_size;
    growing_.run_until(full, 1, [&](Index replicate, SumTree& branch, Index end) {
      for (Index block = branch.end(); block < end; ++block) {
        branch.add_block(sum_block(division, replicate, block));
      }
    });
    // A last block that is not full in every replicate is summed again when they grow.
    const bool is_whole = growing_.blocks_done() == full;
    const Index left = is_whole ? n_samples - division.replicates * full * block_size : 0;
    std::vector<Sums> last(division.replicates);
    const double seconds = 1e-8 * static_cast<double>(left * task_.pair.p.dimension());
    parallel_for(left > 0 ? division.replicates : 0, threads_worth_waking(task_.threads, seconds),
                 [&](Index replicate) { last[replicate] = sum_block(division, replicate, full); });
    Sums estimates;
    for (Index replicate = 0; replicate < division.replicates; ++replicate) {
      Sums sums = growing_.trees()[replicate].total();
      merge(sums, last[replicate]);
      merge(estimates, as_one_sample(sums));
    }
    return close(estimates, division.replicates * growing_.blocks_done() * block_size + left);
  }

  const Task& task_;
  const PointSet& points_;
  PairEstimate best_;
  BlockScheduler growing_;
};

/// Replicates agree closely if all of them miss a part with a mass of about 1 / n. The integrand's
/// jump there is taken to be as large as the divergence, or 1 if that is less.
void inflate_error_for_unseen_parts(const Caveats& caveats, PairEstimate& result) {
  const double one_point = 1 / static_cast<double>(result.n_samples);
  const double jump = caveats.may_have_jump ? std::min(std::abs(result.value), 1.0) : 0;
  if (std::isfinite(result.value) && result.std_error > 0) {
    result.std_error =
        std::hypot(result.std_error, jump * one_point, std::min(caveats.unseen_mass, one_point));
  }
}

}  // namespace

bool allows_qmc(const Task& task) { return task.pair.p.dimension() == 1 || has_sobol_points(task); }

PairEstimate estimate_by_qmc(const Task& task) {
  if (!allows_qmc(task)) {
    refuse("method qmc: a side of this pair cannot be mapped from uniform numbers; use cv or mc");
  }
  const std::unique_ptr<PointSet> points =
      task.pair.p.dimension() == 1 ? stratified_points(task) : sobol_points(task);
  if (!points) {
    // Strata would leave out a part of the integral. Quadrature can tell if that part is infinite.
    if (PairEstimate whole = estimate_by_quadrature(task); whole.value == infinity) {
      whole.method = Method::qmc;
      return whole;
    }
    // Draws leave out nothing, and their tail is judged.
    return estimate_by_mc(task);
  }
  const Caveats caveats = points->caveats();
  PairEstimate bound = caveats.may_have_far_mass ? marginal_bound(task) : PairEstimate{};
  if (bound.value == infinity || caveats.diverges) {
    if (bound.value < infinity) {
      bound.warnings = {{"divergent_tail",
                         "The value is inf because the integrand grows without bound as far as it "
                         "can be followed."}};
      // Under a linear growth, a log density can overflow while the integral is still a double.
      if (task.formula().growth(Source::p).linear || task.formula().growth(Source::q).linear) {
        bound.warnings.push_back(heavy_tail("the value may instead be finite, but vast"));
      }
    }
    return {.value = infinity, .method = Method::qmc, .warnings = std::move(bound.warnings)};
  }
  Replicates replicates(task, *points);
  PairEstimate result = sample_until_done(task, [&](Index goal) {
    PairEstimate so_far = replicates.estimate_at(goal);
    inflate_error_if_constant(task, so_far);
    inflate_error_for_unseen_parts(caveats, so_far);
    return so_far;
  });
  result.method = Method::qmc;
  if (caveats.has_uneven_weights && std::isfinite(result.value)) {
    result.warnings.push_back(heavy_tail("no proposal was found that covers the integrand's mass"));
  } else if (bound.value > 0 &&
             bound.value - bound.std_error > result.value * (1 + 1e-9) + 5 * result.std_error) {
    result.warnings.push_back(
        heavy_tail("one marginal alone has the divergence " + format_number(bound.value)));
  } else if (const double most = caveats.may_have_far_mass ? component_bound(task) : infinity;
             result.value > most * (1 + 1e-9) + 5 * result.std_error) {
    result.warnings.push_back(
        heavy_tail("two components alone show that the value is at most " + format_number(most)));
  } else if (caveats.has_several_far_peaks) {
    result.warnings.push_back({"rare_region",
                               "The integrand has several peaks far from both sides, and a higher "
                               "one may have been missed."});
  } else {
    Task judged = task;
    judged.variance = points->variance();
    warn_of_heavy_tail(judged, result);
  }
  return result;
}

}  // namespace relent::detail::inline qmc
