// Counts from uniform numbers: by a table of the cdf, or for a very wide distribution by a rounded
// normal.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <vector>

#include "distributions/model/model.hpp"
#include "math/arrays.hpp"
#include "math/batch.hpp"
#include "math/constants.hpp"

namespace relent::detail::inline model {
namespace {

constexpr double longest_table = 1 << 16;

/// Inversion with the guide table of Chen and Asau (1974).
class CountTable final : public CubeMap {
 public:
  CountTable(const Model& model, double first, Index size)
      : first_(first), cdf_(size), guide_(std::bit_ceil(std::max<std::size_t>(size, 1024))) {
    PointBuffer buffer(1);
    for_each_piece(size, buffer.capacity(), [&](Index start, Index n) {
      Points points = buffer.first(n);
      const std::span<double> counts = points.values();
      std::iota(counts.begin(), counts.end(), first + static_cast<double>(start));
      model.log_density(points, std::span(cdf_).subspan(start, n));
    });
    exp_each(size, cdf_.data(), cdf_.data());
    std::partial_sum(cdf_.begin(), cdf_.end(), cdf_.begin());
    const double total = cdf_.back();
    for (double& probability : cdf_) {
      probability /= total;
    }
    int k = 0;
    for (std::size_t j = 0; j < guide_.size(); ++j) {
      guide_[j] = k = search(k, static_cast<double>(j) / static_cast<double>(guide_.size()));
    }
  }

  void map(Uniforms uniforms, Points& out, double* /*log_weights*/) const override {
    const auto cells = static_cast<double>(guide_.size());
    std::transform(uniforms[0], uniforms[0] + out.size(), out.values().begin(), [&](double u) {
      return first_ + search(guide_[static_cast<Index>(u * cells)], u);
    });
  }

 private:
  [[nodiscard]] int search(int k, double u) const {
    while (cdf_[k] < u) {
      ++k;
    }
    return k;
  }

  double first_;
  std::vector<double> cdf_;
  std::vector<int> guide_;
};

/// Spread over the unit around each count, the masses are a density. The weight is that density
/// over the normal's.
class RoundedNormal final : public CubeMap {
 public:
  RoundedNormal(const Model& model, const Moments& moments)
      : model_(model), centre_(std::round(moments.mean)), deviation_(std::sqrt(moments.variance)) {}

  void map(Uniforms uniforms, Points& out, double* log_weights) const override {
    const Index n = out.size();
    Batch z;
    normal_quantile_each(n, uniforms[0], z);
    std::transform(z + 0, z + n, out.values().begin(),
                   [&](double each) { return centre_ + std::rint(deviation_ * each); });
    Batch log_masses;
    model_.log_density(out, log_masses.first(n));
    const double constant = std::log(deviation_) + log_sqrt_two_pi;
    for (Index i = 0; i < n; ++i) {
      log_weights[i] += log_masses[i] + constant + z[i] * z[i] / 2;
    }
  }

 private:
  const Model& model_;
  double centre_;
  double deviation_;
};

}  // namespace

SharedMap count_map(const Model& model, bool allows_weights) {
  const double first = model.tail_quantile(least_uniform, Tail::lower).x();
  const double size = model.tail_quantile(least_uniform, Tail::upper).x() - first + 1;
  if (size <= longest_table) {
    return std::make_shared<CountTable>(model, first, static_cast<Index>(size));
  }
  const std::optional<Moments> moments = allows_weights ? model.moments_of(0) : std::nullopt;
  const bool is_nearly_normal =
      model.has_smooth_masses() && moments && std::abs(moments->skewness) < 1e-3;
  return is_nearly_normal ? std::make_shared<RoundedNormal>(model, *moments) : quantile_map(model);
}

}  // namespace relent::detail::inline model
