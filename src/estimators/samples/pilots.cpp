#include "estimators/samples/pilots.hpp"

#include <algorithm>
#include <numeric>

#include "core/parallel.hpp"

namespace relent::detail::inline samples {
namespace {

/// More rows would cost time and gain little, since the neighbours make up for what a fit misses.
constexpr Index most_rows = 16'384;

/// Without the few rows, if any, that are vastly farther out than all the rest, as a code for a
/// missing value is. No warp could bring them in and still suit the others.
Rows without_strays(const Rows& rows) {
  std::vector<Index> kept = positions_below(rows.size());
  const Index most = rows.size() / 50;
  for (Index c = 0; c < rows.dimension && most > 0; ++c) {
    std::vector<double> distances = rows.column(c);
    const double centre = spread_of(distances).centre;
    const auto distance = [=](double x) { return std::abs(bounded_difference(x, centre)); };
    std::ranges::transform(distances, distances.begin(), distance);
    std::ranges::sort(distances);
    const auto last = std::adjacent_find(distances.end() - most - 1, distances.end(),
                                         [](double a, double b) { return b / stray_distance > a; });
    if (last != distances.end()) {
      std::erase_if(kept, [&](Index i) { return distance(rows[i][c]) > *last; });
    }
  }
  return 2 * std::ssize(kept) > rows.size() + 4 * rows.dimension ? rows.picked(kept) : rows;
}

Rows outside(Index fold, const Rows& rows) {
  std::vector<Index> positions = positions_below(rows.size());
  std::erase_if(positions, [=](Index i) { return i % fold_count == fold; });
  return rows.picked(positions);
}

/// A row of each in turn, so that the leading rows stand for both.
Rows pooled(const BySource<Rows>& rows) {
  Rows both{.dimension = rows[Source::p].dimension};
  for (Index i = 0; i < std::max(rows[Source::p].size(), rows[Source::q].size()); ++i) {
    for (const Rows& from : rows) {
      if (i < from.size()) {
        both.append(from, i);
      }
    }
  }
  return both;
}

Rows training_rows(Index fold, const BySource<Rows>& rows) {
  return pooled({outside(fold, rows[Source::p]), outside(fold, rows[Source::q])});
}

/// Of a single column, with the weights that a mixture's score gives its rows.
double weighted_total(const Rows& rows) {
  const std::vector<double> weights = effective_weights(rows);
  return std::inner_product(weights.begin(), weights.end(), rows.values.begin(), 0.0);
}

/// Whether one normal fits both samples nearly as well as one each, in the coordinates of `chart`.
bool may_be_alike(BySource<Rows> rows, const Chart& chart) {
  double gain = 0;
  for (Rows& own : rows) {
    if (own.size() == 0) {
      return false;
    }
    chart.apply(own, 1);
    gain += fit_normal_mixture(own, 1, {}).score;
  }
  const Rows both = pooled(rows);
  return gain - fit_normal_mixture(both, 1, {}).score < 0.02 * static_cast<double>(both.size());
}

/// The pilot of one sample, or of two together.
struct Fitted {
  Pilot pilot{};
  /// The sum of the folds' scores, in the original coordinates.
  double score = 0;
};

Fitted fit_in_chart(BySource<Rows> rows, Chart chart, Index threads,
                    const std::function<bool()>& go_on) {
  const auto parameters = static_cast<double>(chart.parameter_count());
  BySource<Rows> log_jacobians;
  for (const Source source : sources) {
    Rows& own = rows[source];
    log_jacobians[source] = {1, chart.apply(own, threads), own.weights, own.origins};
  }
  const auto size = static_cast<double>(rows[Source::p].size() + rows[Source::q].size());
  Fitted fitted{{std::move(chart), std::vector<Pilot::Fold>(fold_count)}};
  std::array<double, fold_count> scores{};
  parallel_for(fold_count, threads, [&](Index fold) {
    const Rows seen = training_rows(fold, rows);
    // A component costs the square of the dimension, and needs as many rows.
    MixtureFit fit = fit_normal_mixture(seen, std::clamp<Index>(64 / seen.dimension, 2, 16), go_on);
    const double own = parameters_per_component(seen.dimension) *
                       static_cast<double>(fit.mixture.size()) / static_cast<double>(seen.size());
    scores[fold] = fit.score + weighted_total(training_rows(fold, log_jacobians)) -
                   parameter_price * parameters;
    fitted.pilot.folds[fold] = {std::move(fit.mixture), (own + parameters / size) / 2};
  });
  fitted.score = std::accumulate(scores.begin(), scores.end(), 0.0);
  return fitted;
}

}  // namespace

BySource<Pilot> fit_pilots(const BySource<Rows>& rows, Index threads,
                           const std::function<bool()>& go_on) {
  const BySource<Rows> leading{without_strays(rows[Source::p].first(most_rows)),
                               without_strays(rows[Source::q].first(most_rows))};
  BySource<Pilot> pilots;
  double score = 0;
  for (const Source source : sources) {
    if (const Rows& own = leading[source]; own.size() > 0) {
      Fitted fitted = fit_in_chart(
          {own, {}}, fitted_chart(own, leading[opposite(source)], threads, go_on), threads, go_on);
      score += fitted.score;
      pilots[source] = std::move(fitted.pilot);
      pilots[source].optimism = static_cast<double>(pilots[source].chart.parameter_count()) /
                                static_cast<double>(rows[source].size());
    }
  }
  // Where two samples are alike, the difference of two fits is noise, which one fit for both
  // avoids.
  if (may_be_alike(leading, pilots[Source::p].chart)) {
    const Fitted fitted =
        fit_in_chart(leading, fitted_chart(pooled(leading), {}, threads, go_on), threads, go_on);
    if (fitted.score > score) {
      pilots.fill(fitted.pilot);
    }
  }
  return pilots;
}

}  // namespace relent::detail::inline samples
