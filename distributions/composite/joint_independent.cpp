// Independent marginals side by side. They draw in turn from one stream, so no two share a number.
#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "core/checks.hpp"
#include "core/compensated_sum.hpp"
#include "distributions/composite/composite.hpp"
#include "distributions/kernels/composite_kernels.hpp"
#include "math/batch.hpp"
#include "relent/composite.hpp"

namespace relent {
namespace detail::inline composite {
namespace {

class JointIndependentModel final : public Model {
 public:
  explicit JointIndependentModel(std::vector<AnyDistribution> given)
      : Model(joint_independent_family(), {std::move(given)}) {
    const std::vector<AnyDistribution>& marginals = argument(0).distributions();
    require_nestable("joint_independent", "marginals", marginals);
    for (const AnyDistribution& marginal : marginals) {
      if (marginal.space() == Space::simplex) {
        refuse("joint_independent: a marginal cannot be on a simplex, but " + marginal.spec() +
               " is");
      }
      append(Access::model(marginal));
    }
  }

  [[nodiscard]] Index dimension() const override { return std::ssize(owners_); }
  [[nodiscard]] Space space_of(Index i) const override {
    return owners_[i].model->space_of(i - owners_[i].start);
  }
  [[nodiscard]] std::optional<Interval> support_of(Index i) const override {
    return owners_[i].model->support_of(i - owners_[i].start);
  }
  [[nodiscard]] std::optional<SupportSet> support_set(Index i) const override {
    return owners_[i].model->support_set(i - owners_[i].start);
  }
  [[nodiscard]] std::optional<Moments> moments_of(Index i) const override {
    return owners_[i].model->moments_of(i - owners_[i].start);
  }

  [[nodiscard]] SharedModel marginal_of(Index coordinate) const override {
    const IndependentFactor& owner = owners_[coordinate];
    return owner.model->dimension() == 1 ? SharedModel(SharedModel(), owner.model)
                                         : owner.model->marginal_of(coordinate - owner.start);
  }
  [[nodiscard]] bool is_product() const override {
    return std::ranges::all_of(factors_, &Model::is_product, &IndependentFactor::model);
  }
  [[nodiscard]] bool is_gaussian() const override {
    return std::ranges::all_of(factors_, &Model::is_gaussian, &IndependentFactor::model);
  }

  [[nodiscard]] std::optional<Matrix> covariance_matrix() const override {
    Matrix whole(dimension(), std::vector<double>(dimension()));
    for (const IndependentFactor& factor : factors_) {
      const std::optional<Matrix> block = factor.model->covariance_matrix();
      if (!block) {
        return std::nullopt;
      }
      for (Index i = 0; i < std::ssize(*block); ++i) {
        std::ranges::copy((*block)[i], whole[factor.start + i].begin() + factor.start);
      }
    }
    return whole;
  }

  [[nodiscard]] std::span<const IndependentFactor> independent_factors() const override {
    return factors_;
  }

  [[nodiscard]] bool has_cube_map() const override {
    return std::ranges::all_of(factors_, &Model::has_cube_map, &IndependentFactor::model);
  }
  [[nodiscard]] SharedMap cube_map() const override { return product_map(factors_); }

  void draw(RandomStream& stream, Points& out) const override {
    for (const IndependentFactor& factor : factors_) {
      Points coordinates = factor.coordinates(out);
      factor.model->draw(stream, coordinates);
    }
  }

  void log_density(const Points& points, std::span<double> out) const override {
    first().log_density(factors_.front().coordinates(points), out);
    Batch term;
    for (const IndependentFactor& factor : std::span(factors_).subspan(1)) {
      factor.model->log_density(factor.coordinates(points), term.first(points.size()));
      add_log_densities(points.size(), term, out.data());
    }
  }

  bool cumulative(const Points& points, std::span<double> out) const override {
    std::fill_n(out.begin(), points.size(), 1.0);
    Batch term;
    for (const IndependentFactor& factor : factors_) {
      if (!factor.model->cumulative(factor.coordinates(points), term.first(points.size()))) {
        return false;
      }
      for (Index i = 0; i < points.size(); ++i) {
        out[i] *= term[i];
      }
    }
    return true;
  }

  [[nodiscard]] std::optional<double> known_entropy() const override {
    CompensatedSum sum;
    for (const IndependentFactor& factor : factors_) {
      const std::optional<double> entropy = factor.model->known_entropy();
      if (!entropy) {
        return std::nullopt;
      }
      sum.add(*entropy);
    }
    return sum.value();
  }

  // In one dimension it has every hook of its marginal.

  bool quantile(std::span<const double> probabilities, Points& out) const override {
    return dimension() == 1 && first().quantile(probabilities, out);
  }
  bool log_density_slope(const Points& points, std::span<double> out) const override {
    return dimension() == 1 && first().log_density_slope(points, out);
  }
  [[nodiscard]] double tail_probability(const Point& point, Tail tail) const override {
    return first().tail_probability(point, tail);
  }
  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const override {
    return first().tail_quantile(probability, tail);
  }
  [[nodiscard]] std::optional<TailExpansion> tail_expansion(double at,
                                                            Tail direction) const override {
    return first().tail_expansion(at, direction);
  }
  [[nodiscard]] std::vector<double> kinks() const override { return first().kinks(); }

 private:
  [[nodiscard]] const Model& first() const { return *factors_.front().model; }

  void append(const Model& model) {
    if (const auto nested = model.independent_factors(); !nested.empty()) {
      for (const IndependentFactor& factor : nested) {
        append(*factor.model);
      }
      return;
    }
    require_count("joint_independent", "the dimension", dimension() + model.dimension(), 1,
                  limits::dimension);
    factors_.push_back({&model, dimension()});
    owners_.insert(owners_.end(), model.dimension(), factors_.back());
  }

  std::vector<IndependentFactor> factors_;
  /// The factor that each coordinate belongs to.
  std::vector<IndependentFactor> owners_;
};

}  // namespace

const Family& joint_independent_family() {
  static const Family family{
      .name = "joint_independent",
      .parameters = {{"marginals", {}, {ParameterValue::Kind::distributions}}},
      .make = [](const Arguments& arguments) -> AnyDistribution {
        return JointIndependent(arguments[0].distributions());
      }};
  return family;
}

}  // namespace detail::inline composite

JointIndependent::JointIndependent(std::vector<AnyDistribution> marginals)
    : ShapedHandle(std::make_shared<const detail::JointIndependentModel>(std::move(marginals))) {}

}  // namespace relent
