// A family that is another one under a new name or with other parameters.
#include "distributions/model/forwarding.hpp"

namespace relent::detail::inline model {
namespace {

class RenamedModel final : public ForwardingModel {
 public:
  RenamedModel(const Family& family, Arguments arguments, const SharedModel& other)
      : ForwardingModel(other, family, std::move(arguments)), other_(*other) {}

  [[nodiscard]] const Model& canonical() const override { return other_.canonical(); }
  [[nodiscard]] std::span<const Component> mixture_components() const override {
    return other_.mixture_components();
  }
  [[nodiscard]] SharedModel marginal_of(Index coordinate) const override {
    return other_.marginal_of(coordinate);
  }
  [[nodiscard]] SharedModel joint_marginal_of(std::span<const Index> coordinates) const override {
    return other_.joint_marginal_of(coordinates);
  }
  [[nodiscard]] bool is_product() const override { return other_.is_product(); }
  [[nodiscard]] bool is_gaussian() const override { return other_.is_gaussian(); }
  [[nodiscard]] std::optional<Matrix> covariance_matrix() const override {
    return other_.covariance_matrix();
  }
  [[nodiscard]] std::optional<SupportSet> support_set(Index coordinate) const override {
    return other_.support_set(coordinate);
  }
  [[nodiscard]] bool has_cube_map() const override { return other_.has_cube_map(); }
  [[nodiscard]] SharedMap cube_map() const override { return other_.cube_map(); }
  [[nodiscard]] bool has_tail_probability() const override { return other_.has_tail_probability(); }
  [[nodiscard]] bool has_tail_quantile() const override { return other_.has_tail_quantile(); }
  [[nodiscard]] double tail_probability(const Point& point, Tail tail) const override {
    return other_.tail_probability(point, tail);
  }
  [[nodiscard]] double log_tail_probability(const Point& point, Tail tail) const override {
    return other_.log_tail_probability(point, tail);
  }
  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const override {
    return other_.tail_quantile(probability, tail);
  }
  [[nodiscard]] std::optional<TailExpansion> tail_expansion(double at,
                                                            Tail direction) const override {
    return other_.tail_expansion(at, direction);
  }
  [[nodiscard]] std::vector<double> kinks() const override { return other_.kinks(); }
  [[nodiscard]] const LocScale* rounded_edge(Tail end) const override {
    return other_.rounded_edge(end);
  }
  [[nodiscard]] bool has_smooth_masses() const override { return other_.has_smooth_masses(); }
  void measure_scores(const Column& points, Index n, double* scores) const override {
    other_.measure_scores(points, n, scores);
  }
  void place_scores(Index n, const double* scores, Column& out) const override {
    other_.place_scores(n, scores, out);
  }

 private:
  const Model& other_;
};

}  // namespace

SharedModel renamed(const Family& family, Arguments arguments, const Distribution& other) {
  return std::make_shared<RenamedModel>(family, std::move(arguments),
                                        Access::built_in_model(other));
}

}  // namespace relent::detail::inline model
