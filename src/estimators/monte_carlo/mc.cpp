// Plain Monte Carlo: the mean of each integrand over independent draws.
#include "divergence/integrand_batch.hpp"
#include "engine/block_loop.hpp"
#include "engine/delta_method.hpp"
#include "engine/stopping.hpp"
#include "estimators/monte_carlo/diagnostics.hpp"
#include "estimators/monte_carlo/monte_carlo.hpp"
#include "estimators/monte_carlo/ratio_sampler.hpp"

namespace relent::detail::inline monte_carlo {

PairEstimate run_blocks(const Task& task, Method method, BlockLoop& loop,
                        const std::function<PairEstimate(const Sums&, Index)>& estimate) {
  return sample_until_done(task, [&](Index goal) {
    const Index n_samples = loop.run_until(goal);
    PairEstimate so_far =
        estimate ? estimate(loop.total(), n_samples) : delta_method(task.formula(), loop.total());
    so_far.n_samples = n_samples;
    so_far.method = method;
    inflate_error_if_constant(task, so_far);
    return so_far;
  });
}

PairEstimate estimate_by_mc(const Task& task) {
  const Formula& formula = task.formula();
  const std::array draws{formula.draws_from(Source::p), formula.draws_from(Source::q)};
  const std::array samplers{draws[0] ? ratio_sampler(task, Source::p) : nullptr,
                            draws[1] ? ratio_sampler(task, Source::q) : nullptr};
  BlockLoop loop(task, [&](RandomStream& stream, Points points, Sums& sums) {
    const Index n = points.size();
    IntegrandBatch columns(formula);
    for (const Source source : sources) {
      if (const auto side = static_cast<int>(source); samplers[side]) {
        Batch log_ratio;
        samplers[side](stream, log_ratio.first(n));
        sums[side].merge({n, columns.sampled(source, n, log_ratio)});
      } else if (draws[side]) {
        sums[side].merge({n, columns.of_draws(task.pair, source, stream, points)});
      }
    }
  });
  PairEstimate result = run_blocks(task, Method::mc, loop);
  warn_of_heavy_tail(task, result);
  inflate_error_for_rounding(task, result);
  return result;
}

}  // namespace relent::detail::inline monte_carlo
