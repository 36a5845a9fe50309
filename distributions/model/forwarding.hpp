#pragma once

#include <memory>
#include <utility>

#include "distributions/model/model.hpp"

// Models that wrap another distribution, and change little of it.
namespace relent::detail::inline model {

/// Passes every public hook to a distribution that it shares.
class ForwardingModel : public Model {
 public:
  [[nodiscard]] Index dimension() const override { return target_->dimension(); }
  [[nodiscard]] Space space_of(Index coordinate) const override {
    return target_->space_of(coordinate);
  }
  void draw(RandomStream& stream, Points& out) const override { target_->draw(stream, out); }
  void log_density(const Points& points, std::span<double> out) const override {
    target_->log_density(points, out);
  }
  bool cumulative(const Points& points, std::span<double> out) const override {
    return target_->cumulative(points, out);
  }
  bool quantile(std::span<const double> probabilities, Points& out) const override {
    return target_->quantile(probabilities, out);
  }
  bool log_density_slope(const Points& points, std::span<double> out) const override {
    return target_->log_density_slope(points, out);
  }
  [[nodiscard]] std::optional<Interval> support_of(Index coordinate) const override {
    return target_->support_of(coordinate);
  }
  [[nodiscard]] std::optional<Moments> moments_of(Index coordinate) const override {
    return target_->moments_of(coordinate);
  }
  [[nodiscard]] std::optional<double> known_entropy() const override {
    return target_->known_entropy();
  }

 protected:
  template <class... Identity>
  explicit ForwardingModel(std::shared_ptr<const Distribution> target, Identity&&... identity)
      : Model(std::forward<Identity>(identity)...), target_(std::move(target)) {}

  [[nodiscard]] const Distribution& target() const { return *target_; }

 private:
  std::shared_ptr<const Distribution> target_;
};

/// A member of `family` that is the same distribution as `other`, and has all its capabilities.
SharedModel renamed(const Family& family, Arguments arguments, const Distribution& other);

/// A univariate model with a cdf and a quantile. If it lacks one, that is found from its density.
SharedModel with_tails(const SharedModel& model);

}  // namespace relent::detail::inline model
