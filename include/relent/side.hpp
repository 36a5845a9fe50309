#pragma once

#include <initializer_list>
#include <optional>
#include <utility>
#include <vector>

#include "relent/any_distribution.hpp"
#include "relent/sample.hpp"
#include "relent/unnormalized.hpp"

namespace relent {

/// One side of a divergence: a sample, an Unnormalized, a lone distribution or a list of
/// distributions. Two lists pair up item by item and must be equally long. Any other side pairs
/// with every item of a list.
class Side {
 public:
  /// An object of a user's own class is borrowed, and must outlive the side.
  Side(const Distribution& lone);
  Side(const Sample& sample) : sample_(sample), is_list_(false) {}
  Side(const Unnormalized& target) : unnormalized_(target), is_list_(false) {}
  Side(std::vector<AnyDistribution> list) : distributions_(std::move(list)) {}
  Side(std::initializer_list<AnyDistribution> list) : distributions_(list) {}
  template <std::derived_from<Distribution> D>
  Side(const std::vector<D>& list) : distributions_(list.begin(), list.end()) {}

  [[nodiscard]] bool is_list() const { return is_list_; }
  /// Empty for a sample or an Unnormalized.
  [[nodiscard]] const std::vector<AnyDistribution>& distributions() const { return distributions_; }
  [[nodiscard]] const std::optional<Sample>& sample() const { return sample_; }
  [[nodiscard]] const std::optional<Unnormalized>& unnormalized() const { return unnormalized_; }

 private:
  std::vector<AnyDistribution> distributions_;
  std::optional<Sample> sample_;
  std::optional<Unnormalized> unnormalized_;
  bool is_list_ = true;
};

}  // namespace relent
