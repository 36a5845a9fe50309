#include "distributions/copulas/link.hpp"

#include <cmath>
#include <vector>

#include "core/cancellation.hpp"
#include "math/arrays.hpp"

namespace relent::detail::inline copulas {

void CopulaLink::draw(RandomStream& stream, Points& out) const {
  std::vector<double> uniforms(width() * out.size());
  stream.uniform(uniforms);
  map({uniforms.data(), out.size()}, out, nullptr);
}

// The trapezoidal rule in the normal score of each uniform number.
double CopulaLink::covariance() const {
  const Index nodes = width() == 2 ? 129 : 49;
  const double step = 16 / static_cast<double>(nodes - 1);
  std::vector<double> levels;
  std::vector<double> logs;
  for (Index k = 0; k < nodes; ++k) {
    const double z = static_cast<double>(k) * step - 8;
    levels.push_back(normal_cdf(z));
    logs.push_back(std::log(step) - z * z / 2 - log_sqrt_two_pi);
  }
  const std::array means{marginal(0).moments().mean, marginal(1).moments().mean};
  PointBuffer buffer(2);
  std::vector<double> uniforms(width() * batch_size);
  double sum = 0;
  for_each_piece(nodes * nodes * (width() == 2 ? 1 : nodes), batch_size, [&](Index start, Index n) {
    cancellation_point();
    Batch log_weights;
    for (Index i = 0; i < n; ++i) {
      log_weights[i] = 0;
      for (Index row = 0, rest = start + i; row < width(); ++row, rest /= nodes) {
        uniforms[row * n + i] = levels[rest % nodes];
        log_weights[i] += logs[rest % nodes];
      }
    }
    Points points = buffer.first(n);
    map({uniforms.data(), n}, points, log_weights);
    for (Index i = 0; i < n; ++i) {
      const auto deviation = [&](Index c) {
        return anchored_at(means[c], point_at(points.detail_columns()[c], i)).offset;
      };
      sum += std::exp(log_weights[i]) * deviation(0) * deviation(1);
    }
  });
  return sum;
}

}  // namespace relent::detail::inline copulas
