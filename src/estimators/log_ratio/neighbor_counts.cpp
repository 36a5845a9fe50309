// The log odds among a point's k nearest rows. k is chosen by the leave-one-out loss.
#include <algorithm>
#include <array>
#include <cmath>

#include "estimators/log_ratio/estimators.hpp"
#include "estimators/log_ratio/logistic.hpp"
#include "estimators/samples/neighbor_tree.hpp"
#include "math/constants.hpp"

namespace relent::detail::inline log_ratio {
namespace {

class NeighborModel {
 public:
  explicit NeighborModel(LabelledRows rows)
      : rows_(std::move(rows)),
        tree_(neighbor_tree({rows_.dimension, rows_.values, rows_.weights})) {}

  /// Returns false if no k does clearly better than chance.
  bool choose_k() {
    constexpr std::array candidates{2, 4, 8, 16, 32};
    std::vector<Neighbor> found(std::min<Index>(candidates.back() + 1, rows_.size()));
    std::array<std::vector<double>, candidates.size()> odds;
    std::vector<double> labels;
    std::vector<double> weights;
    for (Index i = 0; i < rows_.size(); i += 1 + rows_.size() / 1024) {
      tree_->search(&rows_.values[i * rows_.dimension], found);
      // The row itself and its copies are left out.
      const std::span<const Neighbor> others(
          std::ranges::upper_bound(found, 0.0, {}, &Neighbor::squared_distance), found.end());
      for (std::size_t j = 0; j < candidates.size(); ++j) {
        odds[j].push_back(
            odds_among(others.first(std::min<std::size_t>(candidates[j], others.size()))));
      }
      labels.push_back(rows_.labels[i]);
      weights.push_back(rows_.weights[i]);
    }
    double least = log_loss(std::vector<double>(labels.size()), labels, weights) - 1;
    for (std::size_t j = 0; j < candidates.size(); ++j) {
      const LogisticProblem scaled{odds[j], {1}, labels, weights};
      const std::vector<double> factor = scaled.solve({0});
      if (const double loss = log_loss(scaled.log_odds(factor), labels, weights);
          factor[0] > 0 && loss < least) {
        least = loss;
        k_ = std::min<Index>(candidates[j], rows_.size());
      }
    }
    return k_ > 0;
  }

  std::vector<double> operator()(Values points) const {
    std::vector<double> odds(points.size() / rows_.dimension);
    std::vector<Neighbor> found(k_);
    for (std::size_t i = 0; i < odds.size(); ++i) {
      tree_->search(&points[i * rows_.dimension], found);
      odds[i] = odds_among(found);
    }
    return odds;
  }

 private:
  /// Each side's count gains half a row, as under Jeffreys' prior.
  [[nodiscard]] double odds_among(std::span<const Neighbor> neighbors) const {
    std::array<double, 2> sums{};
    for (const Neighbor& neighbor : neighbors) {
      sums[neighbor.row < rows_.rows_of_p ? 1 : 0] += rows_.weights[neighbor.row];
    }
    return std::log((sums[1] + 0.5) / (sums[0] + 0.5));
  }

  LabelledRows rows_;
  std::shared_ptr<const NeighborTree> tree_;
  Index k_ = 0;
};

class NeighborCounts final : public LogRatioEstimator {
  [[nodiscard]] LogRatio fit(const Sample& p, const Sample& q,
                             std::uint64_t /*seed*/) const override {
    // A search reads a share of the rows that grows fast with the dimension, and soon reads all.
    const Index dimension = p.dimension();
    const Index most_each = dimension <= 3 ? 1 << 15 : dimension <= 5 ? 4096 : 8192 / dimension;
    if (dimension > 5 && p.size() + q.size() > 2 * most_each) {
      return {};
    }
    NeighborModel model(LabelledRows(p, q, most_each));
    return model.choose_k() ? LogRatio(std::move(model)) : LogRatio();
  }
};

}  // namespace

SharedEstimator neighbor_counts() { return std::make_shared<NeighborCounts>(); }

}  // namespace relent::detail::inline log_ratio
