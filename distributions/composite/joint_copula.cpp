// Two continuous marginals joined by a copula with density c: p(x, y) = c(F(x), G(y)) f(x) g(y).
#include <algorithm>
#include <cmath>
#include <memory>
#include <string>
#include <utility>

#include "core/checks.hpp"
#include "distributions/composite/composite.hpp"
#include "distributions/copulas/copula_model.hpp"
#include "relent/composite.hpp"

namespace relent {
namespace detail::inline composite {
namespace {

Points coordinate_of(const Points& points, Index coordinate) {
  return {points.detail_columns().subspan(coordinate, 1), points.size()};
}

void check_marginals(const std::vector<AnyDistribution>& marginals) {
  if (marginals.size() != 2) {
    refuse("joint_copula: marginals must be two distributions, but there are " +
           std::to_string(marginals.size()));
  }
  for (Index i = 0; i < 2; ++i) {
    const Model& model = Access::model(marginals[i]);
    const std::string subject = "joint_copula: marginals[" + std::to_string(i) + "] must ";
    if (model.dimension() != 1 || model.space_of(0) != Space::continuous) {
      refuse(subject + "be continuous and univariate, but it is " + model.spec());
    }
    if (!model.has_tail_probability() || !model.has_tail_quantile()) {
      refuse(subject + "have a cdf and a quantile, but it is " + model.spec());
    }
  }
}

class JointCopulaModel final : public Model, public CubeMap {
 public:
  JointCopulaModel(std::vector<AnyDistribution> given, const Copula& link)
      : Model(joint_copula_family(), {std::move(given), link}) {
    check_marginals(marginals());
    require_nestable("joint_copula", "marginals", marginals());
  }

  [[nodiscard]] Index dimension() const override { return 2; }
  [[nodiscard]] Space space_of(Index /*coordinate*/) const override { return Space::continuous; }

  [[nodiscard]] SharedModel marginal_of(Index coordinate) const override {
    return Access::built_in_model(marginals()[coordinate]);
  }

  [[nodiscard]] SharedMap cube_map() const override { return {SharedMap(), this}; }
  [[nodiscard]] Index width() const override { return 2; }
  void map(Uniforms uniforms, Points& out, double* /*log_weights*/) const override {
    from_uniforms(uniforms[0], uniforms[1], out);
  }

  void draw(RandomStream& stream, Points& out) const override {
    Batch first;
    Batch second;
    stream.uniform(first.first(out.size()));
    stream.uniform(second.first(out.size()));
    from_uniforms(first, second, out);
  }

  void log_density(const Points& points, std::span<double> out) const override {
    const Index n = points.size();
    of_ranks(&CopulaModel::log_density, points, out);
    Batch first;
    Batch second;
    marginal(0).log_density(coordinate_of(points, 0), first.first(n));
    marginal(1).log_density(coordinate_of(points, 1), second.first(n));
    for (Index i = 0; i < n; ++i) {
      // NaN comes only from the border of the support, where the density may have no limit.
      const double sum = out[i] + first[i] + second[i];
      out[i] = std::isnan(sum) ? -infinity : sum;
    }
  }

  bool cumulative(const Points& points, std::span<double> out) const override {
    of_ranks(&CopulaModel::cdf, points, out);
    for (double& probability : out) {
      probability = std::min(probability, 1.0);
    }
    return true;
  }

  [[nodiscard]] std::optional<Interval> support_of(Index coordinate) const override {
    return marginal(coordinate).support_of(0);
  }
  [[nodiscard]] std::optional<SupportSet> support_set(Index coordinate) const override {
    return marginal(coordinate).support_set(0);
  }
  [[nodiscard]] std::optional<Moments> moments_of(Index coordinate) const override {
    return marginal(coordinate).moments_of(0);
  }

  [[nodiscard]] std::optional<double> known_entropy() const override {
    const std::optional<double> first = marginal(0).known_entropy();
    const std::optional<double> second = marginal(1).known_entropy();
    return first && second ? std::optional(*first + *second + copula().detail_model().entropy())
                           : std::nullopt;
  }

 private:
  [[nodiscard]] const std::vector<AnyDistribution>& marginals() const {
    return arguments()[0].distributions();
  }
  [[nodiscard]] const Copula& copula() const { return arguments()[1].copula(); }

  /// Conditional inversion (the inverse Rosenblatt transform) of two uniform numbers for each
  /// point.
  void from_uniforms(const double* first, const double* second, Points& out) const {
    const Index n = out.size();
    Batch dependent;
    copula().detail_model().conditional_quantile(n, first, second, dependent);
    Points x = coordinate_of(out, 0);
    Points y = coordinate_of(out, 1);
    marginal(0).quantile({first, static_cast<std::size_t>(n)}, x);
    marginal(1).quantile(dependent.first(n), y);
    if (copula().detail_model().has_hole()) {
      lift_out_of_hole(first, second, out);
    }
  }

  /// Redraws, ever deeper in the support, the second coordinate of points that the marginals'
  /// rounding has put in the hole.
  void lift_out_of_hole(const double* first, const double* second, Points& out) const {
    const Index n = out.size();
    const CopulaModel& link = copula().detail_model();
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
      of_ranks(&CopulaModel::log_density, out, room.first(n));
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

  [[nodiscard]] const Model& marginal(Index coordinate) const {
    return Access::model(marginals()[coordinate]);
  }

  void of_ranks(decltype(&CopulaModel::cdf) function, const Points& points,
                std::span<double> out) const {
    MarginalTails u;
    MarginalTails v;
    marginal_tails(marginal(0), coordinate_of(points, 0), u);
    marginal_tails(marginal(1), coordinate_of(points, 1), v);
    (copula().detail_model().*function)(points.size(), u, v, out.data());
  }
};

}  // namespace

const CopulaModel* copula_of(const Model& model) {
  return model.is_of(joint_copula_family()) ? &model.arguments()[1].copula().detail_model()
                                            : nullptr;
}

const Family& joint_copula_family() {
  using Kind = ParameterValue::Kind;
  static const Family family{
      .name = "joint_copula",
      .parameters = {{"marginals", {}, {Kind::distributions}}, {"copula", {}, {Kind::copula}}},
      .make = [](const Arguments& arguments) -> AnyDistribution {
        return JointCopula(arguments[0].distributions(), arguments[1].copula());
      }};
  return family;
}

}  // namespace detail::inline composite

JointCopula::JointCopula(std::vector<AnyDistribution> marginals, const Copula& copula)
    : ShapedHandle(std::make_shared<const detail::JointCopulaModel>(std::move(marginals), copula)) {
}

}  // namespace relent
