// Gradient boosting of the log loss by Newton steps, with oblivious trees: all the nodes of a level
// ask one question, so a row's leaf is a few bits (Prokhorenkova et al., 2018).
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "estimators/log_ratio/estimators.hpp"
#include "estimators/log_ratio/logistic.hpp"
#include "math/constants.hpp"

namespace relent::detail::inline log_ratio {
namespace {

constexpr int bins = 64;
constexpr int most_depth = 5;
using Bytes = std::vector<std::uint8_t>;

/// For each column, the bin of each row. The bins are equal steps of the normal score.
std::vector<Bytes> binned(Values rows, Index dimension) {
  std::vector<Bytes> columns(dimension, Bytes(rows.size() / dimension));
  for (Index c = 0; c < dimension; ++c) {
    for (std::size_t i = 0; i < columns[c].size(); ++i) {
      columns[c][i] = static_cast<std::uint8_t>(
          std::clamp(bins / 2.0 + 9 * rows[i * dimension + c], 0.0, bins - 1.0));
    }
  }
  return columns;
}

/// Whether a row's bin in a column is above `bin`.
struct Split {
  Index column = 0;
  std::uint8_t bin = bins;

  void add_bit(const std::vector<Bytes>& columns, Bytes& leaves) const {
    std::ranges::transform(leaves, columns[column], leaves.begin(),
                           [cut = bin](std::uint8_t leaf, std::uint8_t own) {
                             return static_cast<std::uint8_t>(2 * leaf + (own > cut ? 1 : 0));
                           });
  }
};

struct Tree {
  std::vector<Split> splits;
  std::array<double, 1 << most_depth> values{};

  void add_to(const std::vector<Bytes>& columns, std::vector<double>& sums) const {
    Bytes leaves(sums.size());
    for (const Split& split : splits) {
      split.add_bit(columns, leaves);
    }
    for (std::size_t i = 0; i < sums.size(); ++i) {
      sums[i] += values[leaves[i]];
    }
  }
};

/// Minus the gradient and the curvature of the loss, for a row or summed over some.
struct Newton {
  float gradient = 0;
  float curvature = 0;

  void operator+=(const Newton& other) {
    gradient += other.gradient;
    curvature += other.curvature;
  }
  /// The 2 is the precision of a leaf's prior.
  [[nodiscard]] float step() const { return gradient / (curvature + 2); }
};

Split best_split(const std::vector<Bytes>& columns, const Bytes& leaves, int leaf_count,
                 const std::vector<Newton>& rows) {
  Split best;
  float best_gain = 0;
  std::vector<std::array<Newton, bins>> histograms(leaf_count);
  for (Index c = 0; c < std::ssize(columns); ++c) {
    std::ranges::fill(histograms, std::array<Newton, bins>{});
    for (std::size_t i = 0; i < rows.size(); ++i) {
      histograms[leaves[i]][columns[c][i]] += rows[i];
    }
    std::array<float, bins> gains{};
    for (std::array<Newton, bins>& below : histograms) {
      for (int bin = 1; bin < bins; ++bin) {
        below[bin] += below[bin - 1];
      }
      const Newton all = below.back();
      for (int bin = 0; bin < bins; ++bin) {
        const Newton above{all.gradient - below[bin].gradient,
                           all.curvature - below[bin].curvature};
        gains[bin] += below[bin].gradient * below[bin].step() + above.gradient * above.step();
      }
    }
    if (const auto* top = std::ranges::max_element(gains); *top > best_gain) {
      best_gain = *top;
      best = {c, static_cast<std::uint8_t>(top - gains.data())};
    }
  }
  return best;
}

/// Rows in bins, with the log odds of the trees so far.
struct Part {
  /// The first four fifths of each sample's rows, or else the rest.
  Part(const LabelledRows& all, bool is_first) {
    std::vector<double> values;
    for (Index i = 0; i < all.size(); ++i) {
      const bool of_p = i < all.rows_of_p;
      if ((5 * (of_p ? i : i - all.rows_of_p) <
           4 * (of_p ? all.rows_of_p : all.size() - all.rows_of_p)) == is_first) {
        std::copy_n(&all.values[i * all.dimension], all.dimension, std::back_inserter(values));
        labels.push_back(all.labels[i]);
        weights.push_back(all.weights[i]);
      }
    }
    columns = binned(values, all.dimension);
    odds.resize(labels.size());
  }

  std::vector<Bytes> columns;
  std::vector<double> labels;
  std::vector<double> weights;
  std::vector<double> odds;
};

Tree next_tree(const Part& part, int depth) {
  constexpr double learning_rate = 0.3;
  const std::vector<double> probabilities = probabilities_of(part.odds);
  std::vector<Newton> rows(probabilities.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[i] = {static_cast<float>(part.weights[i] * (part.labels[i] - probabilities[i])),
               static_cast<float>(part.weights[i] * probabilities[i] * (1 - probabilities[i]))};
  }
  Tree tree;
  Bytes leaves(rows.size());
  for (int level = 0; level < depth; ++level) {
    tree.splits.emplace_back(best_split(part.columns, leaves, 1 << level, rows))
        .add_bit(part.columns, leaves);
  }
  std::array<Newton, 1 << most_depth> sums{};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    sums[leaves[i]] += rows[i];
  }
  std::ranges::transform(sums, tree.values.begin(),
                         [](const Newton& sum) { return learning_rate * sum.step(); });
  return tree;
}

class BoostedTrees final : public LogRatioEstimator {
  [[nodiscard]] LogRatio fit(const Sample& p, const Sample& q,
                             std::uint64_t /*seed*/) const override {
    const LabelledRows all(p, q, (1 << 21) / p.dimension());
    Part training(all, true);
    Part validation(all, false);
    const int depth =
        std::clamp(std::ilogb(static_cast<double>(all.size()) / 40) / 2 + 1, 2, most_depth);
    std::vector<Tree> trees;
    // A few trees are kept in any case, since a small validation part can miss what they find.
    std::size_t best_count = 0;
    double best_loss = infinity;
    while (trees.size() < std::min<std::size_t>(best_count + 8 + best_count / 4, 200)) {
      const Tree& tree = trees.emplace_back(next_tree(training, depth));
      tree.add_to(training.columns, training.odds);
      tree.add_to(validation.columns, validation.odds);
      if (const double loss = log_loss(validation.odds, validation.labels, validation.weights);
          loss < best_loss && trees.size() >= 3) {
        best_loss = loss;
        best_count = trees.size();
      }
    }
    trees.resize(best_count);
    return [trees = std::move(trees), dimension = p.dimension()](Values rows) {
      const std::vector<Bytes> columns = binned(rows, dimension);
      std::vector<double> sums(rows.size() / dimension);
      for (const Tree& tree : trees) {
        tree.add_to(columns, sums);
      }
      return sums;
    };
  }
};

}  // namespace

SharedEstimator boosted_trees() { return std::make_shared<BoostedTrees>(); }

}  // namespace relent::detail::inline log_ratio
