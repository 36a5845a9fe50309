#include "divergences/samples/chart.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/parallel.hpp"
#include "divergences/samples/normal_mixture.hpp"
#include "math/constants.hpp"
#include "math/eigensystem.hpp"
#include "math/scalar.hpp"

namespace relent::detail {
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

/// The covariance within the samples, with the weight of far rows cut so that none dominates.
SquareMatrix scatter_of(const std::vector<Rows>& samples) {
  const Index dimension = samples.front().dimension;
  SquareMatrix scatter(dimension);
  std::vector<double> centre(dimension);
  std::vector<double> z(dimension);
  for (const Rows& rows : samples) {
    double reach = 0;
    for (Index c = 0; c < dimension; ++c) {
      reach += square(8 * spread_of(rows.column(c)).scale);
    }
    const auto weigh = [&](Index i) {
      std::transform(rows[i], rows[i + 1], centre.begin(), z.begin(), std::minus());
      const double distance = std::inner_product(z.begin(), z.end(), z.begin(), 0.0);
      return (distance > reach ? reach / distance : 1) / static_cast<double>(rows.size());
    };
    // The medians need not lie in the plane of nearly collinear columns, but a weighted mean does.
    for (Index c = 0; c < dimension; ++c) {
      centre[c] = spread_of(rows.column(c)).centre;
    }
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
    for (Index i = 0; i < rows.size(); ++i) {
      const double weight = weigh(i) / static_cast<double>(samples.size());
      for (Index a = 0; a < dimension; ++a) {
        for (Index b = 0; b < dimension; ++b) {
          scatter(a, b) += weight * z[a] * z[b];
        }
      }
    }
  }
  return scatter;
}

std::vector<Rows> mapped(Samples samples, const Chart& chart, Index most_rows) {
  std::vector<Rows> result;
  for (const Rows* rows : samples) {
    chart.apply(result.emplace_back(rows->first(most_rows)), 1);
  }
  return result;
}

/// Warps, and then whitening by the symmetric root, which turns the columns least.
Chart::Layer fitted_layer(Samples samples, decltype(linear_warp) choose, Index threads) {
  const Index dimension = samples.front()->dimension;
  Chart::Layer layer{.warps = std::vector<Warp>(dimension)};
  parallel_for(dimension, threads,
               [&](Index c) { layer.warps[c] = choose(columns_of(samples, c)); });
  Eigensystem axes = eigensystem(scatter_of(mapped(samples, {{layer}}, 8192)));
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

bool is_bent(const Chart::Layer& layer) {
  return std::any_of(layer.warps.begin(), layer.warps.end(),
                     [](const Warp& warp) { return !warp.bends.empty(); });
}

/// The score of a small mixture, as a density in the original coordinates.
double score_of(const Chart& chart, const Rows& sample) {
  Rows rows = sample.first(2048);
  std::fill(rows.weights.begin(), rows.weights.end(), 1);
  const std::vector<double> log_jacobians = chart.apply(rows, 1);
  return fit_normal_mixture(rows, 4, [] { return true; }).score +
         std::accumulate(log_jacobians.begin(), log_jacobians.end(), 0.0);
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

Chart standardising_chart(Samples samples) {
  Chart::Layer layer;
  for (Index c = 0; c < samples.front()->dimension; ++c) {
    const double scale = std::max(standard_deviation(columns_of(samples, c)), smallest_normal);
    layer.warps.push_back({.spread = {.scale = scale}});
  }
  return {{layer}};
}

Chart fitted_chart(Samples samples, Index threads) {
  std::vector<Chart> charts{{{fitted_layer(samples, linear_warp, threads)}}};
  if (Chart::Layer layer = fitted_layer(samples, normalising_warp, threads); is_bent(layer)) {
    charts.push_back({{std::move(layer)}});
  }
  if (samples.front()->dimension > 1) {
    const std::vector<Rows> white = mapped(samples, charts.front(), limits::sample_values);
    std::vector<const Rows*> pointers;
    std::transform(white.begin(), white.end(), std::back_inserter(pointers),
                   [](const Rows& rows) { return &rows; });
    if (Chart::Layer layer = fitted_layer(pointers, normalising_warp, threads); is_bent(layer)) {
      charts.push_back({{charts.front().layers.front(), std::move(layer)}});
    }
  }
  std::vector<double> scores(charts.size());
  parallel_for(charts.size() > 1 ? std::ssize(charts) : 0, threads, [&](Index i) {
    for (const Rows* rows : samples) {
      scores[i] += score_of(charts[i], *rows);
    }
  });
  return charts[std::max_element(scores.begin(), scores.end()) - scores.begin()];
}

}  // namespace relent::detail
