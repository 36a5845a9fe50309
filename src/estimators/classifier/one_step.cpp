// An integrand g(p, q) has degree 1, so its integral is E_p[∂g/∂p] + E_q[∂g/∂q], and both terms
// depend only on the ratio. With an estimated ratio this is the variational bound of Nguyen,
// Wainwright and Jordan (2010), and each row's term is its influence on the value.
#include "estimators/classifier/one_step.hpp"

#include <algorithm>
#include <cmath>

#include "math/arrays.hpp"
#include "math/batch.hpp"

namespace relent::detail::inline classifier {
namespace {

/// Writes the integrand's derivative in one side's density, by a central difference.
void derivatives(const Integrand& integrand, Source side, Index n, const double* log_ratios,
                 double* out) {
  // A kink is smoothed, or the sign of a ratio that is all noise would count in full.
  const double step = integrand.is_smooth_at_crossings() ? 1e-3 : 0.05;
  std::fill_n(out, n, 0.0);
  for (const double change : {step, -step}) {
    const double move = std::log1p(change);
    Batch ratios;
    Batch log_larger;
    for (Index i = 0; i < n; ++i) {
      // The side's own density is e^move.
      const double log_other = side == Source::p ? -log_ratios[i] : log_ratios[i];
      ratios[i] = side == Source::p ? move - log_other : log_other - move;
      log_larger[i] = std::max(move, log_other);
    }
    Batch room;
    const ScaledValues found = integrand.pointwise(n, ratios, log_larger, room);
    const double factor = std::exp(found.log_scale) / (2 * change);
    for (Index i = 0; i < n; ++i) {
      out[i] += factor * found.values[i];
    }
  }
}

/// Each row's term. Where one side is over `reach` √n times thinner than the other, its few rows
/// would have vast terms. So a share of its term goes to the other side's rows, as an importance
/// weight does.
std::vector<double> terms_of(const Integrand& integrand, const PooledRows& rows,
                             const std::vector<double>& log_ratios, double reach) {
  std::vector<double> terms(rows.size());
  const auto cap = [&](Source side) { return reach * std::sqrt(64 + rows.effective_size(side)); };
  const BySource<double> caps{cap(Source::p), cap(Source::q)};
  for_each_piece(rows.size(), batch_size, [&](Index start, Index n) {
    Batch bounded;
    std::transform(&log_ratios[start], &log_ratios[start] + n, +bounded,
                   [](double r) { return std::clamp(r, -20.0, 20.0); });
    BySource<Batch> slopes;
    for (const Source side : sources) {
      derivatives(integrand, side, n, bounded, slopes[side]);
    }
    Batch ratios;
    exp_each(n, bounded, ratios);
    for (Index i = 0; i < n; ++i) {
      const Source own = rows.side(start + i);
      const double other_over_own = own == Source::p ? 1 / ratios[i] : ratios[i];
      const double kept_by_own = 1 / (1 + other_over_own / caps[own]);
      const double given_by_other = 1 / (1 + other_over_own * caps[opposite(own)]);
      terms[start + i] =
          kept_by_own * slopes[own][i] + given_by_other * other_over_own * slopes[opposite(own)][i];
    }
  });
  return terms;
}

BySource<double> means_of(const PooledRows& rows, const std::vector<double>& terms) {
  BySource<double> means{};
  for (const Index row : rows.order()) {
    means[rows.side(row)] += rows.weight(row) * terms[row];
  }
  return means;
}

}  // namespace

PairEstimate one_step_estimate(const Formula& formula, const PooledRows& rows,
                               const std::vector<double>& log_ratios) {
  std::vector<Scaled> integrals;
  std::vector<std::vector<double>> deviations;  // By integrand and cluster.
  for (const auto& integrand : formula.integrands()) {
    const BySource<double> of_value = means_of(rows, terms_of(*integrand, rows, log_ratios, 0.5));
    integrals.push_back({of_value[Source::p] + of_value[Source::q]});
    // The share that is moved rests on the models, whose noise the rows with vast terms still
    // cause.
    const std::vector<double> terms = terms_of(*integrand, rows, log_ratios, 3);
    const BySource<double> means = means_of(rows, terms);
    std::vector<double>& sums = deviations.emplace_back(rows.cluster_count());
    for (const Index row : rows.order()) {
      sums[rows.cluster(row)] += rows.weight(row) * (terms[row] - means[rows.side(row)]);
    }
  }
  const ValueAndGradient combined = formula.value_of(integrals);
  double squares = 0;
  for (Index cluster = 0; cluster < rows.cluster_count(); ++cluster) {
    double influence = 0;
    for (std::size_t k = 0; k < integrals.size(); ++k) {
      influence += combined.gradient[k].plain() * deviations[k][cluster];
    }
    squares += influence * influence;
  }
  double freedom = static_cast<double>(rows.cluster_count());
  for (const Source source : sources) {
    freedom =
        std::min(freedom, rows.autocorrelation_time(source) > 1 ? 24 : rows.effective_size(source));
  }
  return {.value = combined.value,
          .std_error = std::sqrt(squares),
          .degrees_of_freedom = std::max(freedom - 1, 2.0)};
}

}  // namespace relent::detail::inline classifier
