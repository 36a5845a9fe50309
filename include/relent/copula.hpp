#pragma once

#include <memory>
#include <string>
#include <utility>

namespace relent {

namespace detail {
class CopulaModel;
}  // namespace detail

/// The dependence between two coordinates: a distribution on the unit square whose marginals are
/// uniform. It holds a copula of any kind by value.
class Copula {
 public:
  /// The text that the copula prints as, such as "clayton(theta=2)".
  [[nodiscard]] std::string spec() const;

  // The rest is for the library and is not part of the interface.
  explicit Copula(std::shared_ptr<const detail::CopulaModel> model) : model_(std::move(model)) {}
  [[nodiscard]] const detail::CopulaModel& detail_model() const { return *model_; }

 private:
  std::shared_ptr<const detail::CopulaModel> model_;
};

}  // namespace relent
