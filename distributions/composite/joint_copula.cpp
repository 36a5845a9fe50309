// Continuous marginals joined by a copula with density c: p(x) = c(F1(x1), ..., Fd(xd)) Π fi(xi).
#include <algorithm>
#include <cmath>
#include <memory>
#include <string>
#include <utility>

#include "core/checks.hpp"
#include "distributions/composite/composite.hpp"
#include "distributions/copulas/link.hpp"
#include "relent/composite.hpp"

namespace relent {
namespace detail::inline composite {
namespace {

void check_marginals(const std::vector<AnyDistribution>& marginals) {
  if (marginals.size() < 2) {
    refuse("joint_copula: marginals must be two or more distributions, but there are " +
           std::to_string(marginals.size()));
  }
  require_count("joint_copula", "the dimension", std::ssize(marginals), 2, limits::dimension);
  for (Index i = 0; i < std::ssize(marginals); ++i) {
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

class JointCopulaModel final : public Model {
 public:
  JointCopulaModel(std::vector<AnyDistribution> given, const Copula& joining)
      : Model(joint_copula_family(), {std::move(given), joining}) {
    check_marginals(marginals());
    require_nestable("joint_copula", "marginals", marginals());
    LinkMaker* const make = copula().is_elliptical()  ? elliptical_link
                            : marginals().size() == 2 ? bivariate_link
                                                      : archimedean_link;
    link_ = make(copula(), marginals());
  }

  [[nodiscard]] Index dimension() const override { return std::ssize(marginals()); }
  [[nodiscard]] Space space_of(Index /*coordinate*/) const override { return Space::continuous; }

  [[nodiscard]] SharedModel marginal_of(Index coordinate) const override {
    return Access::built_in_model(marginals()[coordinate]);
  }
  [[nodiscard]] SharedModel joint_marginal_of(std::span<const Index> coordinates) const override {
    return part(coordinates);
  }

  [[nodiscard]] SharedMap cube_map() const override { return {SharedMap(), link_.get()}; }
  void draw(RandomStream& stream, Points& out) const override { link_->draw(stream, out); }

  void log_density(const Points& points, std::span<double> out) const override {
    link_->log_density(points, out.data());
    for (Index c = 0; c < dimension(); ++c) {
      Batch own;
      marginal(c).log_density(coordinate_of(points, c), own.first(points.size()));
      std::transform(out.begin(), out.end(), +own, out.begin(), std::plus());
    }
    // NaN comes only from the border of the support, where the density may have no limit.
    std::ranges::replace_if(
        out, [](double sum) { return std::isnan(sum); }, -infinity);
  }

  bool cumulative(const Points& points, std::span<double> out) const override {
    link_->cdf(points, out.data());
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

  [[nodiscard]] std::optional<Matrix> covariance_matrix() const override {
    std::vector<double> variances;
    for (Index c = 0; c < dimension(); ++c) {
      const std::optional<Moments> moments = moments_of(c);
      if (!moments) {
        return std::nullopt;
      }
      variances.push_back(moments->variance);
    }
    return symmetric_matrix(dimension(), [&](Index i, Index j) {
      return i == j ? variances[i]
             : std::isfinite(variances[i] + variances[j])
                 ? part(std::array{j, i})->link_->covariance()
                 : not_a_number;
    });
  }

  [[nodiscard]] std::optional<double> known_entropy() const override {
    std::optional<double> sum = link_->entropy();
    for (Index c = 0; c < dimension() && sum; ++c) {
      const std::optional<double> own = marginal(c).known_entropy();
      sum = own ? std::optional(*sum + *own) : own;
    }
    return sum;
  }

 private:
  [[nodiscard]] const std::vector<AnyDistribution>& marginals() const {
    return argument(0).distributions();
  }
  [[nodiscard]] const Model& marginal(Index c) const { return Access::model(marginals()[c]); }
  [[nodiscard]] const CopulaModel& copula() const { return argument(1).copula().detail_model(); }

  [[nodiscard]] std::shared_ptr<const JointCopulaModel> part(
      std::span<const Index> coordinates) const {
    std::vector<AnyDistribution> kept;
    std::ranges::transform(coordinates, std::back_inserter(kept),
                           [this](Index c) { return marginals()[c]; });
    return std::make_shared<JointCopulaModel>(std::move(kept), copula().part(coordinates));
  }

  std::unique_ptr<const CopulaLink> link_;
};

}  // namespace

const CopulaModel* copula_of(const Model& model) {
  return model.is_of(joint_copula_family()) ? &model.argument(1).copula().detail_model() : nullptr;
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
