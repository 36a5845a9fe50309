#include "divergence/integrand_batch.hpp"

#include <algorithm>

#include "divergence/log_ratio.hpp"

namespace relent::detail::inline divergence {

std::span<ScaledValues> IntegrandBatch::of_draws(const Pair& pair, Source source,
                                                 RandomStream& stream, Points& points) {
  Batch own;
  draw_log_ratios(pair, source, stream, points, log_ratio_, own);
  return sampled(source, points.size(), log_ratio_);
}

std::span<ScaledValues> IntegrandBatch::sampled(Source source, Index n, double* log_ratio) {
  for (std::size_t k = 0; k < integrands_.size(); ++k) {
    if (integrands_[k]->draws_from(source)) {
      columns_[k] = integrands_[k]->sampled(source, n, log_ratio, room_[k]);
    } else {
      columns_[k] = {room_[k]};
      std::fill_n(columns_[k].values, n, 0.0);
    }
  }
  return std::span(columns_).first(integrands_.size());
}

std::span<ScaledValues> IntegrandBatch::pointwise(Index n, const double* log_ratio,
                                                  const double* log_mass) {
  for (std::size_t k = 0; k < integrands_.size(); ++k) {
    columns_[k] = integrands_[k]->pointwise(n, log_ratio, log_mass, room_[k]);
  }
  return std::span(columns_).first(integrands_.size());
}

}  // namespace relent::detail::inline divergence
