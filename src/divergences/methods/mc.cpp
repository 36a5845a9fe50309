// Plain Monte Carlo: the mean of each integrand over independent draws.
#include <array>

#include "core/checks.hpp"
#include "divergences/block_loop.hpp"
#include "divergences/closing.hpp"
#include "divergences/log_ratio.hpp"
#include "math/batch.hpp"

namespace relent::detail {
namespace {

RunningSums sum_batch(const Task& task, Source source, RandomStream& stream, Points points) {
  task.pair[source].draw(stream, points);
  Batch log_ratio;
  log_ratio_of_draws(task.pair, source, points, log_ratio);

  const Integrands& integrands = task.formula.integrands();
  std::array<Batch, Closing::max_integrals> values;
  std::array<ScaledValues, Closing::max_integrals> columns;
  for (std::size_t k = 0; k < integrands.size(); ++k) {
    columns[k].values = values[k];
    if (integrands[k]->draws_from(source)) {
      columns[k] = integrands[k]->sampled(source, points.size(), log_ratio, values[k]);
    } else {
      std::fill_n(columns[k].values, points.size(), 0.0);
    }
  }
  return {points.size(), std::span(columns).first(integrands.size())};
}

}  // namespace

PairEstimate estimate_by_mc(const Task& task) {
  if (task.formula.integrands().empty()) {
    refuse(task.formula.name() + " needs two normals, and the method auto or exact");
  }
  BlockLoop loop(task, [&](RandomStream& stream, Points points, Sums& sums) {
    for (const Source source : sources) {
      if (task.formula.draws_from(source)) {
        sums[static_cast<int>(source)].merge(sum_batch(task, source, stream, points));
      }
    }
  });
  loop.run_until(task.n_samples);
  PairEstimate result = close_means(task.formula, loop.total());
  result.method = Method::mc;
  result.n_samples = task.n_samples;
  return result;
}

}  // namespace relent::detail
