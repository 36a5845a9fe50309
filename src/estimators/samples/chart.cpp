#include "estimators/samples/chart.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/parallel.hpp"
#include "estimators/samples/normal_mixture.hpp"
#include "math/constants.hpp"
#include "math/linear_algebra/eigensystem.hpp"
#include "math/scalar.hpp"

namespace relent::detail::inline samples {
namespace {

using Samples = std::span<const Rows* const>;

std::vector<std::vector<double>> columns_of(Samples samples, Index column) {
  std::vector<std::vector<double>> columns;
  for (const Rows* rows : samples) {
    columns.push_back(rows->column(column));
  }
  return columns;
}

double standard_deviation(const std::vector<std::vector<double>>& columns) {
  const auto mean_of = [&](const auto& term) {
    double sum = 0;
    double count = 0;
    for (const std::vector<double>& column : columns) {
      for (const double x : column) {
        sum += term(x);
      }
      count += static_cast<double>(column.size());
    }
    return sum / count;
  };
  double unit = smallest_normal;
  for (const std::vector<double>& column : columns) {
    const auto [least, most] = std::minmax_element(column.begin(), column.end());
    unit = std::max({unit, -*least, *most});
  }
  const double mean = mean_of([=](double x) { return x / unit; });
  return unit * std::sqrt(mean_of([=](double x) { return square(x / unit - mean); }));
}

/// The covariance, with the weight of far rows cut so that none dominates.
SquareMatrix scatter_of(const Rows& rows) {
  const Index dimension = rows.dimension;
  std::vector<double> centre;
  double reach = 0;
  for (Index c = 0; c < dimension; ++c) {
    const Spread spread = spread_of(rows.column(c));
    centre.push_back(spread.centre);
    reach += square(8 * spread.scale);
  }
  std::vector<double> z(dimension);
  const auto weigh = [&](Index i) {
    std::transform(rows[i], rows[i + 1], centre.begin(), z.begin(), std::minus());
    const double distance = std::inner_product(z.begin(), z.end(), z.begin(), 0.0);
    return (distance > reach ? reach / distance : 1) / static_cast<double>(rows.size());
  };
  // The medians need not lie in the plane of nearly collinear columns, but a weighted mean does.
  std::vector<double> shift(dimension);
  double total = 0;
  for (Index i = 0; i < rows.size(); ++i) {
    const double weight = weigh(i);
    total += weight;
    for (Index c = 0; c < dimension; ++c) {
      shift[c] += weight * z[c];
    }
  }
  for (Index c = 0; c < dimension; ++c) {
    centre[c] += shift[c] / total;
  }
  SquareMatrix scatter(dimension);
  for (Index i = 0; i < rows.size(); ++i) {
    const double weight = weigh(i);
    for (Index a = 0; a < dimension; ++a) {
      for (Index b = 0; b < dimension; ++b) {
        scatter(a, b) += weight * z[a] * z[b];
      }
    }
  }
  return scatter;
}

std::vector<Warps> warps_of(const Rows& rows, const Rows& other, Index threads) {
  std::vector<Warps> warps(rows.dimension);
  parallel_for(rows.dimension, threads,
               [&](Index c) { warps[c] = normalising_warps(rows.column(c), other.column(c)); });
  return warps;
}

/// One kind of the warps, and then whitening by the symmetric root, which turns the columns least.
Chart::Layer fitted_layer(const Rows& rows, const std::vector<Warps>& warps, Warp Warps::*kind) {
  const Index dimension = rows.dimension;
  Chart::Layer layer;
  std::ranges::transform(warps, std::back_inserter(layer.warps), kind);
  Eigensystem axes = eigensystem(scatter_of(Chart{{layer}}.mapped(rows.first(8192))));
  for (double& variance : axes.values) {
    variance = std::max({variance, 1e-15 * axes.values.back(), 1e-30});
    layer.log_determinant -= std::log(variance) / 2;
  }
  layer.mixing = SquareMatrix::of(dimension, [&](Index a, Index b) {
    double sum = 0;
    for (Index k = 0; k < dimension; ++k) {
      sum += axes.vectors(k, a) * axes.vectors(k, b) / std::sqrt(axes.values[k]);
    }
    return sum;
  });
  return layer;
}

struct Candidate {
  Chart chart{};
  /// Of a small mixture. Its score is as a density in the original coordinates.
  MixtureFit fit{};
};

Candidate scored(Chart chart, const Rows& sample) {
  Rows rows = sample.first(4096);
  std::fill(rows.weights.begin(), rows.weights.end(), 1);
  const std::vector<double> log_jacobians = chart.apply(rows, 1);
  MixtureFit fit = fit_normal_mixture(rows, 4, [] { return true; });
  fit.score += std::accumulate(log_jacobians.begin(), log_jacobians.end(), 0.0) -
               parameter_price * static_cast<double>(chart.parameter_count() * rows.size()) /
                   static_cast<double>(sample.size());
  return {std::move(chart), std::move(fit)};
}

}  // namespace

std::vector<double> Chart::apply(Rows& rows, Index threads) const {
  constexpr Index piece = 8192;
  const Index dimension = rows.dimension;
  std::vector<double> log_jacobians(rows.size());
  parallel_for((rows.size() + piece - 1) / piece, threads, [&](Index block) {
    std::vector<double> warped(dimension);
    for (Index i = block * piece; i < std::min((block + 1) * piece, rows.size()); ++i) {
      for (const Layer& layer : layers) {
        for (Index c = 0; c < dimension; ++c) {
          log_jacobians[i] += layer.warps[c].apply(rows[i][c]);
          warped[c] = rows[i][c];
        }
        for (Index c = 0; c < layer.mixing.size(); ++c) {
          rows[i][c] = std::inner_product(warped.begin(), warped.end(),
                                          layer.mixing.data() + c * dimension, 0.0);
        }
        log_jacobians[i] += layer.log_determinant;
      }
    }
  });
  return log_jacobians;
}

Rows Chart::mapped(Rows rows) const {
  apply(rows, 1);
  return rows;
}

Index Chart::parameter_count() const {
  Index count = 0;
  for (const Layer& layer : layers) {
    for (const Warp& warp : layer.warps) {
      count += warp.parameter_count();
    }
  }
  return count;
}

Chart standardising_chart(Samples samples) {
  Chart::Layer layer;
  for (Index c = 0; c < samples.front()->dimension; ++c) {
    const double scale = std::max(standard_deviation(columns_of(samples, c)), smallest_normal);
    layer.warps.push_back({.spread = {.scale = scale}});
  }
  return {{layer}};
}

Chart fitted_chart(const Rows& rows, const Rows& other, Index threads,
                   const std::function<bool()>& go_on) {
  const std::vector<Warps> warps = warps_of(rows, other, threads);
  Chart linear{{fitted_layer(rows, warps, &Warps::linear)}};
  const Chart free{{fitted_layer(rows, warps, &Warps::free)}};
  std::vector<Candidate> candidates;
  const auto offer = [&](const Chart& chart) {
    if (chart.parameter_count() > 0 && go_on()) {
      candidates.push_back(scored(chart, rows));
    }
  };
  offer(free);
  // Where the free warps leave one normal, no other warps will do better.
  if (go_on() && (candidates.empty() || candidates.front().fit.mixture.size() > 1)) {
    if (std::ranges::any_of(warps, [](const Warps& w) { return !w.free.spline.knots.empty(); })) {
      offer({{fitted_layer(rows, warps, &Warps::bent)}});
    }
    if (rows.dimension > 1) {
      const Rows white = linear.mapped(rows);
      const std::vector<Warps> turned = warps_of(white, linear.mapped(other), threads);
      offer({{linear.layers.front(), fitted_layer(white, turned, &Warps::free)}});
    }
  }
  if (candidates.empty()) {
    return linear;
  }
  candidates.push_back(scored(linear, rows));
  return std::ranges::max(candidates, {}, [](const Candidate& c) { return c.fit.score; }).chart;
}

}  // namespace relent::detail::inline samples
