// Presents an object of a user's own class as a Model.
#include <memory>
#include <utility>

#include "core/checks.hpp"
#include "distributions/model/model.hpp"
#include "relent/side.hpp"

namespace relent {
namespace detail::inline model {
namespace {

class UserModel final : public Model {
 public:
  explicit UserModel(std::shared_ptr<const Distribution> user) : user_(std::move(user)) {
    require_count("distribution", "dimension", user_->dimension(), 1, limits::dimension);
  }

  [[nodiscard]] const Distribution& as_given() const override { return *user_; }
  [[nodiscard]] Index dimension() const override { return user_->dimension(); }
  [[nodiscard]] Space space_of(Index coordinate) const override {
    return user_->space_of(coordinate);
  }
  void draw(RandomStream& stream, Points& out) const override { user_->draw(stream, out); }
  void log_density(const Points& points, std::span<double> out) const override {
    user_->log_density(points, out);
  }
  bool cumulative(const Points& points, std::span<double> out) const override {
    return user_->cumulative(points, out);
  }
  bool quantile(std::span<const double> probabilities, Points& out) const override {
    return user_->quantile(probabilities, out);
  }
  bool log_density_slope(const Points& points, std::span<double> out) const override {
    return user_->log_density_slope(points, out);
  }
  [[nodiscard]] std::optional<Interval> support_of(Index coordinate) const override {
    return user_->support_of(coordinate);
  }
  [[nodiscard]] std::optional<Moments> moments_of(Index coordinate) const override {
    return user_->moments_of(coordinate);
  }
  [[nodiscard]] std::optional<double> known_entropy() const override {
    return user_->known_entropy();
  }
  [[nodiscard]] std::string spec() const override { return user_->spec(); }

 private:
  std::shared_ptr<const Distribution> user_;
};

}  // namespace

SharedModel adopt(std::shared_ptr<const Distribution> distribution) {
  SharedModel model = Access::built_in_model(*distribution);
  return model ? model : std::make_shared<const UserModel>(std::move(distribution));
}

}  // namespace detail::inline model

// A shared pointer with no owner borrows.
Side::Side(const Distribution& lone)
    : distributions_{detail::Access::wrap(detail::adopt({std::shared_ptr<void>(), &lone}))},
      is_list_(false) {}

}  // namespace relent
