// An Archimedean copula of two coordinates, which may also be negatively dependent.
#include <algorithm>
#include <cmath>

#include "distributions/copulas/link.hpp"

namespace relent::detail::inline copulas {
namespace {

class BivariateLink final : public CopulaLink {
 public:
  using CopulaLink::CopulaLink;

  [[nodiscard]] Index width() const override { return 2; }
  void map(Uniforms uniforms, Points& out, double* /*log_weights*/) const override {
    from_uniforms(uniforms[0], uniforms[1], out);
  }
  void log_density(const Points& points, double* out) const override {
    of_ranks(&CopulaModel::log_density, points, out);
  }
  void cdf(const Points& points, double* out) const override {
    of_ranks(&CopulaModel::cdf, points, out);
  }
  [[nodiscard]] std::optional<double> entropy() const override { return copula().entropy(); }

 private:
  /// Conditional inversion (the inverse Rosenblatt transform) of two uniform numbers for each
  /// point.
  void from_uniforms(const double* first, const double* second, Points& out) const {
    const Index n = out.size();
    Batch dependent;
    copula().conditional_quantile(n, first, second, dependent);
    Points x = coordinate_of(out, 0);
    Points y = coordinate_of(out, 1);
    marginal(0).quantile({first, static_cast<std::size_t>(n)}, x);
    marginal(1).quantile(dependent.first(n), y);
    if (copula().has_hole()) {
      lift_out_of_hole(first, second, out);
    }
  }

  /// Redraws, ever deeper in the support, the second coordinate of points that the marginals'
  /// rounding has put in the hole.
  void lift_out_of_hole(const double* first, const double* second, Points& out) const {
    const Index n = out.size();
    const CopulaModel& link = copula();
    // Given the first coordinate, this is about the probability of a smaller depth.
    const auto level_at = [&](double depth) { return std::pow(depth, -1 - 1 / link.theta()); };
    constexpr double safe_depth = 1e-4;
    if (n == 0 || *std::min_element(second, second + n) > level_at(safe_depth)) {
      return;
    }
    Batch levels;
    Batch room;
    std::copy_n(second, n, levels + 0);
    Points y = coordinate_of(out, 1);
    for (double depth = least_resolved_depth; depth < 1; depth *= 8) {
      of_ranks(&CopulaModel::log_density, out, room);
      if (std::ranges::count(room.first(n), -infinity) == 0) {
        return;
      }
      for (Index i = 0; i < n; ++i) {
        levels[i] = room[i] == -infinity ? std::max(levels[i], level_at(depth)) : levels[i];
      }
      link.conditional_quantile(n, first, levels, room);
      marginal(1).quantile(room.first(n), y);
    }
  }

  void of_ranks(decltype(&CopulaModel::cdf) function, const Points& points, double* out) const {
    MarginalTails u;
    MarginalTails v;
    marginal_tails(marginal(0), coordinate_of(points, 0), u);
    marginal_tails(marginal(1), coordinate_of(points, 1), v);
    (copula().*function)(points.size(), u, v, out);
  }
};

}  // namespace

std::unique_ptr<const CopulaLink> bivariate_link(const CopulaModel& copula,
                                                 std::span<const AnyDistribution> marginals) {
  return std::make_unique<BivariateLink>(copula, marginals);
}

}  // namespace relent::detail::inline copulas
