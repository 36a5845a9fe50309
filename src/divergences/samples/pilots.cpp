#include "divergences/samples/pilots.hpp"

#include "core/parallel.hpp"

namespace relent::detail {
namespace {

constexpr Index most_components = 16;

/// More rows would cost time and gain little, since the neighbours make up for what a fit misses.
void add_rows_outside(Index fold, const Rows& from, Rows& to) {
  constexpr Index most_rows = 16'384;
  to.dimension = from.dimension;
  for (Index i = 0; i < std::min(from.size(), most_rows); ++i) {
    if (i % fold_count != fold) {
      to.append(from, i);
    }
  }
}

double score_of_one_normal(const Rows& rows) { return fit_normal_mixture(rows, 1, {}).score; }

BySource<NormalMixture> fit_fold(const BySource<Rows>& rows, Index fold,
                                 const std::function<bool()>& go_on) {
  BySource<NormalMixture> mixtures;
  Rows pooled;
  double score = 0;
  double normal_score = 0;
  for (const Source source : sources) {
    if (rows[source].size() > 0) {
      Rows own;
      add_rows_outside(fold, rows[source], own);
      add_rows_outside(fold, rows[source], pooled);
      MixtureFit fit = fit_normal_mixture(own, most_components, go_on);
      mixtures[source] = std::move(fit.mixture);
      score += fit.score;
      normal_score += score_of_one_normal(own);
    }
  }
  // Where two samples are alike, the difference of two fits is noise, which one fit for both
  // avoids.
  const bool may_be_alike =
      rows[Source::p].size() > 0 && rows[Source::q].size() > 0 &&
      score_of_one_normal(pooled) > normal_score - 0.02 * static_cast<double>(pooled.size());
  if (may_be_alike) {
    if (const MixtureFit fit = fit_normal_mixture(pooled, most_components, go_on);
        fit.score > score) {
      mixtures.fill(fit.mixture);
    }
  }
  return mixtures;
}

}  // namespace

BySource<std::vector<NormalMixture>> fit_pilots(const BySource<Rows>& rows, Index threads,
                                                const std::function<bool()>& go_on) {
  std::vector<BySource<NormalMixture>> folds(fold_count);
  parallel_for(fold_count, threads, [&](Index fold) { folds[fold] = fit_fold(rows, fold, go_on); });
  BySource<std::vector<NormalMixture>> pilots;
  for (const Source source : sources) {
    for (Index fold = 0; fold < fold_count && rows[source].size() > 0; ++fold) {
      pilots[source].push_back(std::move(folds[fold][source]));
    }
  }
  return pilots;
}

}  // namespace relent::detail
