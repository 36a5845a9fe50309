// The map of a composite distribution, from those of its parts.
#include "estimators/qmc/cube_maps.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "core/compensated_sum.hpp"
#include "distributions/composite/joint_copula.hpp"
#include "distributions/composite/joint_independent.hpp"
#include "distributions/composite/mixture.hpp"
#include "distributions/kernels/composite_kernels.hpp"
#include "math/batch.hpp"
#include "math/constants.hpp"

namespace relent::detail::inline qmc {
namespace {

class QuantileMap final : public CubeMap {
 public:
  explicit QuantileMap(const Model& model) : model_(model) {}

  void map(Uniforms uniforms, Points& out, double* /*log_weights*/) const override {
    model_.quantile({uniforms[0], static_cast<std::size_t>(out.size())}, out);
  }

 private:
  const Model& model_;
};

class CopulaMap final : public CubeMap {
 public:
  explicit CopulaMap(const CopulaParts& joint) : joint_(joint) {}

  [[nodiscard]] Index width() const override { return 2; }
  void map(Uniforms uniforms, Points& out, double* /*log_weights*/) const override {
    joint_.from_uniforms(uniforms[0], uniforms[1], out);
  }

 private:
  const CopulaParts& joint_;
};

/// Independent parts side by side, which a model may then compose.
class ProductMap final : public CubeMap {
 public:
  explicit ProductMap(const JointParts& joint) {
    for (const AnyDistribution& marginal : joint.marginals()) {
      add(marginal, cube_map(Access::model(marginal)));
    }
  }

  ProductMap(const Composed& composed, Index dimension) : composed_(&composed) {
    std::map<std::string, SharedMap> made;
    for (Index i = 0; i < dimension; ++i) {
      const AnyDistribution ingredient = composed.ingredient(i);
      SharedMap& shared = made[ingredient.spec()];
      shared = shared ? shared : cube_map(Access::model(ingredient));
      add(ingredient, shared);
    }
  }

  [[nodiscard]] Index width() const override { return width_; }

  void map(Uniforms uniforms, Points& out, double* log_weights) const override {
    Index start = 0;
    for (const auto& [distribution, part] : factors_) {
      Points share(out.detail_columns().subspan(start, distribution.dimension()), out.size());
      part->map(uniforms, share, log_weights);
      uniforms = uniforms.from(part->width());
      start += share.dimension();
    }
    if (composed_ != nullptr) {
      composed_->compose(out);
    }
  }

 private:
  void add(const AnyDistribution& distribution, SharedMap part) {
    width_ += part->width();
    factors_.emplace_back(distribution, std::move(part));
  }

  std::vector<std::pair<AnyDistribution, SharedMap>> factors_;
  const Composed* composed_ = nullptr;
  Index width_ = 0;
};

/// The first number picks a component, and its place within that one's share is uniform again.
class MixtureMap final : public CubeMap {
 public:
  explicit MixtureMap(const MixtureParts& mixture) {
    CompensatedSum below;
    for (const Component& component : mixture.components()) {
      const double from = below.value();
      below.add(component.weight);
      shares_.push_back({cube_map(*component.model), component.weight, from, below.value()});
      width_ = std::max(width_, shares_.back().part->width());
    }
    shares_.back().to = infinity;
  }

  [[nodiscard]] Index width() const override { return width_; }

  void map(Uniforms uniforms, Points& out, double* log_weights) const override {
    const Index n = out.size();
    for (Index c = 0; c < out.dimension(); ++c) {
      std::ranges::fill(out.values(c), 0.0);
    }
    PointBuffer buffer(out.dimension(), n);
    const auto room = std::make_unique_for_overwrite<double[]>(width_ * n);
    const Uniforms own{room.get(), n};
    std::array<Position, batch_size> positions;
    Batch own_log_weights;
    for (const auto& [part, weight, from, to] : shares_) {
      const Index count = positions_within(n, uniforms[0], from, to, positions.data());
      if (count == 0) {
        continue;
      }
      for (Index row = 0; row < part->width(); ++row) {
        for (Index i = 0; i < count; ++i) {
          own[row][i] = uniforms[row][positions[i]];
        }
      }
      for (Index i = 0; i < count; ++i) {
        own[0][i] = std::clamp((own[0][i] - from) / weight, least_uniform, 1 - least_uniform);
        own_log_weights[i] = 0;
      }
      Points mapped = buffer.first(count);
      part->map(own, mapped, own_log_weights);
      for (Index c = 0; c < out.dimension(); ++c) {
        scatter(mapped.detail_columns()[c], count, positions.data(), out.detail_columns()[c], n);
      }
      for (Index i = 0; i < count; ++i) {
        log_weights[positions[i]] += own_log_weights[i];
      }
    }
  }

 private:
  struct Share {
    SharedMap part;
    double weight;
    double from;
    double to;
  };
  std::vector<Share> shares_;
  Index width_ = 0;
};

bool is_built_in(const Model& model) {
  return dynamic_cast<const ParametricModel*>(&model) != nullptr;
}

}  // namespace

bool has_cube_map(const Model& model) {
  if (const JointParts* joint = as_joint(model)) {
    return std::ranges::all_of(joint->marginals(), has_cube_map, Access::model);
  }
  if (const MixtureParts* mixture = as_mixture(model)) {
    return std::ranges::all_of(mixture->components(),
                               [](const Component& each) { return has_cube_map(*each.model); });
  }
  return as_copula_joint(model) != nullptr || dynamic_cast<const Composed*>(&model) != nullptr ||
         dynamic_cast<const CubeMap*>(&model) != nullptr || model.has_tail_quantile();
}

SharedMap cube_map(const Model& model) {
  if (const JointParts* joint = as_joint(model)) {
    return std::make_shared<ProductMap>(*joint);
  }
  if (const MixtureParts* mixture = as_mixture(model)) {
    return std::make_shared<MixtureMap>(*mixture);
  }
  if (const CopulaParts* joint = as_copula_joint(model)) {
    return std::make_shared<CopulaMap>(*joint);
  }
  if (const auto* composed = dynamic_cast<const Composed*>(&model)) {
    return std::make_shared<ProductMap>(*composed, model.dimension());
  }
  if (const auto* own = dynamic_cast<const CubeMap*>(&model)) {
    return {SharedMap(), own};
  }
  SharedMap table;
  if (dynamic_cast<const SlowQuantile*>(&model) != nullptr) {
    table = tabulated_quantile(model);
  } else if (is_built_in(model) && model.space_of(0) == Space::discrete) {
    table = tabulated_counts(model);
  }
  return table ? table : std::make_shared<QuantileMap>(model);
}

}  // namespace relent::detail::inline qmc
