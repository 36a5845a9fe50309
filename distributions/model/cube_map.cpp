#include "distributions/model/cube_map.hpp"

#include <map>
#include <string>
#include <utility>

#include "distributions/model/model.hpp"

namespace relent::detail::inline model {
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

struct ProductMap final : CubeMap {
  [[nodiscard]] Index width() const override {
    Index sum = 0;
    for (const auto& factor : factors) {
      sum += factor.second->width();
    }
    return sum;
  }

  void map(Uniforms uniforms, Points& out, double* log_weights) const override {
    for (const auto& [factor, factor_map] : factors) {
      Points coordinates = factor.coordinates(out);
      factor_map->map(uniforms, coordinates, log_weights);
      uniforms = uniforms.from(factor_map->width());
    }
    if (transform) {
      transform(out);
    }
  }

  /// Keeps alive the factors' models that nothing else owns.
  std::vector<AnyDistribution> owned;
  std::vector<std::pair<IndependentFactor, SharedMap>> factors;
  std::function<void(Points&)> transform;
};

}  // namespace

SharedMap quantile_map(const Model& model) { return std::make_shared<QuantileMap>(model); }

SharedMap product_map(std::span<const IndependentFactor> factors) {
  auto product = std::make_shared<ProductMap>();
  for (const IndependentFactor& factor : factors) {
    product->factors.emplace_back(factor, factor.model->cube_map());
  }
  return product;
}

SharedMap transformed_product_map(const std::vector<AnyDistribution>& marginals,
                                  std::function<void(Points&)> transform) {
  auto product = std::make_shared<ProductMap>();
  product->owned = marginals;
  product->transform = std::move(transform);
  std::map<std::string, SharedMap> by_spec;
  for (Index i = 0; i < std::ssize(marginals); ++i) {
    const Model& model = Access::model(marginals[i]);
    SharedMap& shared = by_spec[model.spec()];
    shared = shared ? shared : model.cube_map();
    product->factors.emplace_back(IndependentFactor{&model, i}, shared);
  }
  return product;
}

}  // namespace relent::detail::inline model
