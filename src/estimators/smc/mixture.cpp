#include "estimators/smc/mixture.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "distributions/kernels/composite_kernels.hpp"
#include "math/arrays.hpp"
#include "math/batch.hpp"
#include "math/constants.hpp"
#include "random/sobol.hpp"

namespace relent::detail::inline smc {

namespace {

Cloud placed_block(const CurvedMixture& mixture, const Cloud& uniforms) {
  const auto& [components, masses, shares] = mixture;
  const Index dimension = uniforms.dimension() - CurvedMixture::extra_uniforms;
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

}  // namespace

Cloud CurvedMixture::placed(const Cloud& uniforms) const {
  Cloud y(uniforms.dimension() - extra_uniforms, uniforms.size());
  for_each_block(y.size(), [&](Index start, Index n) {
    y.put(start, placed_block(*this, uniforms.slice(start, n)));
  });
  return y;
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
  Vector out(y.size());
  for_each_block(y.size(), [&](Index start, Index n) {
    const Cloud block = y.slice(start, n);
    double* const top = &out[start];
    Batch term;
    Batch scaled;
    std::fill_n(top, n, -infinity);
    std::fill_n(+scaled, n, 0.0);
    for (std::size_t k = 0; k < components.size(); ++k) {
      components[k].log_densities(block, term);
      add_to_log_sum_exp(n, term, std::log(shares[k]), top, scaled);
    }
    finish_log_sum_exp(n, scaled, top);
    // A point that has overflowed gets the least finite value, so that its weight is not NaN.
    std::for_each(top, top + n, [](double& each) { each = std::max(-largest_double, each); });
  });
  return out;
}

}  // namespace relent::detail::inline smc
