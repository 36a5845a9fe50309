#include "engine/sum_tree.hpp"

#include <span>

namespace relent::detail::inline engine {
namespace {

RunningSums means_of(const RunningSums& sums, double factor) {
  std::array<double, RunningSums::max_columns> means{};
  std::array<ScaledValues, RunningSums::max_columns> columns;
  for (int k = 0; k < sums.columns(); ++k) {
    means[k] = factor * sums.mean(k);
    columns[k] = {&means[k], sums.log_scale(k)};
  }
  return sums.count() > 0 ? RunningSums(1, std::span(columns).first(sums.columns())) : sums;
}

}  // namespace

void merge(Sums& earlier, const Sums& later) {
  earlier[0].merge(later[0]);
  earlier[1].merge(later[1]);
}

Sums as_one_sample(const Sums& replicate) {
  RunningSums sides;
  for (const RunningSums& side : replicate) {
    sides.merge(means_of(side, 1));
  }
  return {means_of(sides, static_cast<double>(sides.count())), {}};
}

void SumTree::add_block(const Sums& sums) {
  add({replicate_blocks_ == 1 ? as_one_sample(sums) : sums, 1});
}

void SumTree::append(const SumTree& later) {
  for (const Node& node : later.nodes_) {
    add(node);
  }
}

void SumTree::add(const Node& node) {
  nodes_.push_back(node);
  end_ += node.blocks;
  while (nodes_.size() > 1) {
    Node& left = nodes_[nodes_.size() - 2];
    if (left.blocks != nodes_.back().blocks || end_ % (2 * left.blocks) != 0) {
      return;
    }
    merge(left.sums, nodes_.back().sums);
    left.blocks *= 2;
    if (left.blocks == replicate_blocks_) {
      left.sums = as_one_sample(left.sums);
    }
    nodes_.pop_back();
  }
}

Sums SumTree::total() const {
  Sums total;
  for (const Node& node : nodes_) {
    if (node.blocks >= replicate_blocks_) {
      merge(total, node.sums);
    }
  }
  return total;
}

}  // namespace relent::detail::inline engine
