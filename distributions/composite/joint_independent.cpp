// Independent marginals side by side. They draw in turn from one stream, so no two share a number.
#include "distributions/composite/joint_independent.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "core/checks.hpp"
#include "core/compensated_sum.hpp"
#include "distributions/composite/parts.hpp"
#include "distributions/families/families.hpp"
#include "distributions/fit/fit.hpp"
#include "distributions/kernels/composite_kernels.hpp"
#include "math/batch.hpp"
#include "relent/composite.hpp"

namespace relent {
namespace detail::inline composite {
namespace {

constexpr std::string_view joint_independent_name = "joint_independent";

/// A marginal that is not itself an independent joint, and its first coordinate.
struct Factor {
  const Model* model;
  Index start;

  [[nodiscard]] Points share_of(const Points& points) const {
    return {points.detail_columns().subspan(start, model->dimension()), points.size()};
  }
};

class JointModel final : public JointParts {
 public:
  explicit JointModel(std::vector<AnyDistribution> parts)
      : JointParts(joint_independent_family(), {std::move(parts)}) {
    require_parts(joint_independent_name, "marginals", marginals());
    for (const AnyDistribution& marginal : marginals()) {
      if (marginal.space() == Space::simplex) {
        refuse(std::string(joint_independent_name) + ": a marginal cannot be on a simplex, but " +
               marginal.spec() + " is");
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
    const Factor& owner = owners_[coordinate];
    return owner.model->dimension() == 1 ? SharedModel(SharedModel(), owner.model)
                                         : owner.model->marginal_of(coordinate - owner.start);
  }
  [[nodiscard]] bool is_product() const override {
    return std::ranges::all_of(factors_, &Model::is_product, &Factor::model);
  }

  void draw(RandomStream& stream, Points& out) const override {
    for (const Factor& factor : factors_) {
      Points share = factor.share_of(out);
      factor.model->draw(stream, share);
    }
  }

  void log_density(const Points& points, std::span<double> out) const override {
    first().log_density(factors_.front().share_of(points), out);
    Batch term;
    for (const Factor& factor : std::span(factors_).subspan(1)) {
      factor.model->log_density(factor.share_of(points), term.first(points.size()));
      add_log_densities(points.size(), term, out.data());
    }
  }

  bool cumulative(const Points& points, std::span<double> out) const override {
    std::fill_n(out.begin(), points.size(), 1.0);
    Batch term;
    for (const Factor& factor : factors_) {
      if (!factor.model->cumulative(factor.share_of(points), term.first(points.size()))) {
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
    for (const Factor& factor : factors_) {
      const std::optional<double> entropy = factor.model->known_entropy();
      if (!entropy) {
        return std::nullopt;
      }
      sum.add(*entropy);
    }
    return sum.value();
  }

  [[nodiscard]] std::optional<double> kl_to(const Model& q) const override {
    return sum_against(q, [](const Model& a, const Model& b) { return a.kl_to(b); });
  }
  [[nodiscard]] std::optional<double> log_affinity(const Model& q, double alpha) const override {
    return sum_against(q, [=](const Model& a, const Model& b) { return a.log_affinity(b, alpha); });
  }

  [[nodiscard]] AnyDistribution fitted(const Observations& data,
                                       const FixedParameters& held) const override {
    std::vector<AnyDistribution> fits;
    Index start = 0;
    for (const AnyDistribution& marginal : marginals()) {
      const Index width = marginal.dimension();
      const Index index = std::ssize(fits);
      std::vector<double> values(data.size() * width);
      for (Index i = 0; i < data.size(); ++i) {
        std::copy_n(&data.values[i * data.dimension + start], width, &values[i * width]);
      }
      try {
        fits.push_back(fit_part(marginal, {values, width}, held.within("marginals", index)));
      } catch (const std::invalid_argument& error) {
        refuse("marginals[" + std::to_string(index) + "]: " + error.what());
      }
      start += width;
    }
    return JointIndependent(fits);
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
  [[nodiscard]] std::optional<Decay> decay(double at, Tail direction) const override {
    return first().decay(at, direction);
  }
  [[nodiscard]] std::vector<double> kinks() const override { return first().kinks(); }

 private:
  [[nodiscard]] const Model& first() const { return *factors_.front().model; }

  void append(const Model& model) {
    if (const JointParts* joint = as_joint(model)) {
      for (const AnyDistribution& marginal : joint->marginals()) {
        append(Access::model(marginal));
      }
      return;
    }
    require_count(joint_independent_name, "the dimension", dimension() + model.dimension(), 1,
                  limits::dimension);
    factors_.push_back({&model, dimension()});
    owners_.insert(owners_.end(), model.dimension(), factors_.back());
  }

  /// One infinite term settles the sum, even if others have no closed form.
  template <class Form>
  [[nodiscard]] std::optional<double> sum_against(const Model& q, const Form& form) const {
    const auto* other = dynamic_cast<const JointModel*>(&q);
    if (other == nullptr ||
        !std::ranges::equal(factors_, other->factors_, {}, &Factor::start, &Factor::start)) {
      return std::nullopt;
    }
    CompensatedSum sum;
    bool complete = true;
    for (std::size_t i = 0; i < factors_.size(); ++i) {
      const Model& ours = *factors_[i].model;
      const Model& theirs = *other->factors_[i].model;
      const std::optional<double> term = are_identical(ours, theirs) ? 0.0 : form(ours, theirs);
      if (term && std::isinf(*term)) {
        return term;
      }
      complete = complete && term.has_value();
      sum.add(term.value_or(0));
    }
    return complete ? std::optional(sum.value()) : std::nullopt;
  }

  std::vector<Factor> factors_;
  /// By coordinate.
  std::vector<Factor> owners_;
};

AnyDistribution make_joint_independent(const Arguments& arguments) {
  return JointIndependent(arguments[0].distributions());
}

}  // namespace

const Family& joint_independent_family() {
  static const Family family{
      .name = joint_independent_name,
      .parameters = {{"marginals", {}, {ParameterValue::Kind::distributions}}},
      .make = make_joint_independent};
  return family;
}

}  // namespace detail::inline composite

JointIndependent::JointIndependent(std::vector<AnyDistribution> marginals)
    : ShapedHandle(std::make_shared<const detail::JointModel>(std::move(marginals))) {}

}  // namespace relent
