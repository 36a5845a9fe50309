#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "relent/distribution.hpp"

namespace relent {

namespace detail {
inline namespace model {

using SharedModel = std::shared_ptr<const Model>;

const Distribution& as_distribution(const Model& model);
SharedModel adopt(std::shared_ptr<const Distribution> distribution);

/// A value that passes every hook to a shared model, so no family's state is in a public header.
template <class Base>
class Handle : public Base {
 public:
  void draw(RandomStream& stream, Points& out) const final { target().draw(stream, out); }
  void log_density(const Points& points, std::span<double> out) const final {
    target().log_density(points, out);
  }
  bool cumulative(const Points& points, std::span<double> out) const final {
    return target().cumulative(points, out);
  }
  bool quantile(std::span<const double> probabilities, Points& out) const final {
    return target().quantile(probabilities, out);
  }
  bool log_density_slope(const Points& points, std::span<double> out) const final {
    return target().log_density_slope(points, out);
  }
  [[nodiscard]] std::optional<Interval> support_of(Index coordinate) const final {
    return target().support_of(coordinate);
  }
  [[nodiscard]] std::optional<Moments> moments_of(Index coordinate) const final {
    return target().moments_of(coordinate);
  }
  [[nodiscard]] std::optional<double> known_entropy() const final {
    return target().known_entropy();
  }
  [[nodiscard]] std::string spec() const final { return target().spec(); }

  // Copy only: a value that has been moved from stays usable.
  Handle(const Handle&) = default;
  Handle& operator=(const Handle&) = default;

 protected:
  explicit Handle(SharedModel model) : model_(std::move(model)) {}
  [[nodiscard]] const Distribution& target() const { return as_distribution(*model_); }

 private:
  friend struct Access;
  [[nodiscard]] SharedModel built_in_model() const final { return model_; }

  SharedModel model_;
};

/// A handle whose model decides the dimension and the kind of space.
template <class Base>
class ShapedHandle : public Handle<Base> {
 public:
  [[nodiscard]] Index dimension() const final { return this->target().dimension(); }
  [[nodiscard]] Space space_of(Index coordinate) const final {
    return this->target().space_of(coordinate);
  }

 protected:
  using Handle<Base>::Handle;
};

}  // namespace model
}  // namespace detail

/// Holds a distribution of any class by value. Copies are cheap and share it.
class AnyDistribution final : public detail::ShapedHandle<Distribution> {
 public:
  template <std::derived_from<Distribution> D>
  requires(!std::same_as<D, AnyDistribution>) AnyDistribution(D distribution)
      : ShapedHandle(detail::adopt(std::make_shared<const D>(std::move(distribution)))) {}

 private:
  friend struct detail::Access;
  explicit AnyDistribution(detail::SharedModel model) : ShapedHandle(std::move(model)) {}
};

}  // namespace relent
