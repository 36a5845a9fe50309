#include "estimators/smc/mixture.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "math/arrays.hpp"
#include "math/constants.hpp"
#include "random/sobol.hpp"

namespace relent::detail::inline smc {

Cloud CurvedMixture::placed(const Cloud& uniforms) const {
  const Index dimension = uniforms.dimension() - extra_uniforms;
  Vector ends(shares.size());
  std::partial_sum(shares.begin(), shares.end(), ends.begin());
  Cloud noise(dimension, uniforms.size());
  normal_quantile_each(dimension * uniforms.size(), uniforms[1], noise[0]);
  std::vector<std::vector<Index>> members(components.size());
  for (Index i = 0; i < uniforms.size(); ++i) {
    const auto k = std::upper_bound(ends.begin(), ends.end() - 1, uniforms[0][i]) - ends.begin();
    members[k].push_back(i);
    if (ends[k] - uniforms[0][i] < CurvedNormal::tail_share * shares[k]) {
      // A chi-square with 4 degrees of freedom is the sum of two exponentials.
      const double chi_square =
          -2 * std::log(uniforms[dimension + 1][i] * uniforms[dimension + 2][i]);
      for (Index c = 0; c < dimension; ++c) {
        noise[c][i] *= std::sqrt(CurvedNormal::tail_stretch / chi_square);
      }
    }
  }
  for (std::size_t k = 0; k < components.size(); ++k) {
    if (!members[k].empty()) {
      noise.put(members[k], components[k].placed(noise.picked(members[k])));
    }
  }
  return noise;
}

Cloud CurvedMixture::draws(Index count, RandomStream& stream) const {
  const ScrambledSobol sobol(stream);
  Cloud uniforms(std::ssize(components[0].mean()) + extra_uniforms, count);
  for (Index c = 0; c < uniforms.dimension(); ++c) {
    sobol.fill(c, 0, {uniforms[c], static_cast<std::size_t>(count)});
  }
  return placed(uniforms);
}

Vector CurvedMixture::log_densities(const Cloud& y) const {
  std::vector<Vector> logs;
  Vector largest(y.size(), std::numeric_limits<double>::lowest());
  for (const CurvedNormal& component : components) {
    logs.push_back(component.log_densities(y));
    std::ranges::transform(largest, logs.back(), largest.begin(),
                           [](double a, double b) { return std::max(a, b); });
  }
  Vector sums(y.size());
  for (std::size_t k = 0; k < logs.size(); ++k) {
    std::ranges::transform(logs[k], largest, logs[k].begin(),
                           [](double x, double top) { return std::max(-300.0, x - top); });
    exp_each(y.size(), logs[k].data(), logs[k].data());
    std::ranges::transform(sums, logs[k], sums.begin(),
                           [share = shares[k]](double sum, double x) { return sum + share * x; });
  }
  log_abs_each(y.size(), sums.data(), sums.data());
  std::ranges::transform(sums, largest, sums.begin(), std::plus());
  return sums;
}

}  // namespace relent::detail::inline smc
