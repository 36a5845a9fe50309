#include "estimators/samples/neighbor_tree.hpp"

#include <algorithm>
#include <nanoflann.hpp>
#include <numeric>

#include "math/constants.hpp"

namespace relent::detail::inline samples {
namespace {

// nanoflann fixes the names of the members in these three classes.
// NOLINTBEGIN(readability-identifier-naming)

/// `Dimension` is -1 if it is known only at run time.
template <int Dimension>
struct Cloud {
  std::vector<double> values;
  std::size_t columns;

  [[nodiscard]] std::size_t dimension() const { return Dimension > 0 ? Dimension : columns; }
  [[nodiscard]] std::size_t kdtree_get_point_count() const { return values.size() / dimension(); }
  [[nodiscard]] double kdtree_get_pt(std::size_t row, std::size_t column) const {
    return values[row * dimension() + column];
  }
  template <class Box>
  bool kdtree_get_bbox(Box& /*box*/) const {
    return false;
  }
};

template <int Dimension>
struct Metric {
  using ElementType = double;
  using DistanceType = double;

  explicit Metric(const Cloud<Dimension>& points) : cloud(points) {}

  double evalMetric(const double* point, std::size_t row, std::size_t /*size*/) const {
    const double* other = cloud.values.data() + row * cloud.dimension();
    return std::transform_reduce(point, point + cloud.dimension(), other, 0.0, std::plus(),
                                 [](double a, double b) { return (a - b) * (a - b); });
  }
  static double accum_dist(double a, double b, std::size_t /*column*/) { return (a - b) * (a - b); }

  const Cloud<Dimension>& cloud;
};

class Nearest {
 public:
  explicit Nearest(std::span<Neighbor> found) : found_(found) {}

  [[nodiscard]] bool full() const { return count_ == found_.size(); }
  [[nodiscard]] double worstDist() const { return worst_; }
  /// Newer versions of nanoflann call this, but `addPoint` has kept the order.
  static void sort() {}

  /// Ends the search once nothing can be nearer, or else a pile of equal rows would be read whole.
  bool addPoint(double squared_distance, std::uint32_t row) {
    if (squared_distance < worst_) {
      std::size_t i = full() ? count_ - 1 : count_++;
      for (; i > 0 && found_[i - 1].squared_distance > squared_distance; --i) {
        found_[i] = found_[i - 1];
      }
      found_[i] = {squared_distance, row};
      if (full()) {
        worst_ = found_.back().squared_distance;
      }
    }
    return worst_ > 0;
  }

 private:
  std::span<Neighbor> found_;
  std::size_t count_ = 0;
  double worst_ = infinity;
};

// NOLINTEND(readability-identifier-naming)

/// The name of this member depends on the version of nanoflann.
template <class KdTree>
std::vector<std::uint32_t>& leaf_order(KdTree& tree) {
  if constexpr (requires { tree.vAcc_; }) {
    return tree.vAcc_;
  } else {
    return tree.vAcc;
  }
}

template <int Dimension>
class Tree final : public NeighborTree {
 public:
  explicit Tree(const Rows& rows)
      : cloud_{rows.values, static_cast<std::size_t>(rows.dimension)},
        index_(static_cast<int>(rows.dimension), cloud_, {rows.dimension > 4 ? 32U : 20U}),
        order_(leaf_order(index_)) {
    // With the rows in the order of the leaves, a leaf is read from consecutive memory.
    for (Index i = 0; i < rows.size(); ++i) {
      std::copy_n(rows[order_[i]], cloud_.dimension(), cloud_.values.data() + i * rows.dimension);
    }
    std::iota(leaf_order(index_).begin(), leaf_order(index_).end(), 0);
  }

  [[nodiscard]] std::span<const std::uint32_t> order() const override { return order_; }

  void search(const double* point, std::span<Neighbor> nearest) const override {
    Nearest found(nearest);
    index_.findNeighbors(found, point, {});
    for (Neighbor& neighbor : nearest) {
      neighbor.row = order_[neighbor.row];
    }
  }

 private:
  Cloud<Dimension> cloud_;
  nanoflann::KDTreeSingleIndexAdaptor<Metric<Dimension>, Cloud<Dimension>, Dimension> index_;
  std::vector<std::uint32_t> order_;
};

}  // namespace

std::unique_ptr<const NeighborTree> neighbor_tree(const Rows& rows) {
  switch (rows.dimension) {
    case 1:
      return std::make_unique<Tree<1>>(rows);
    case 2:
      return std::make_unique<Tree<2>>(rows);
    case 3:
      return std::make_unique<Tree<3>>(rows);
    default:
      return std::make_unique<Tree<-1>>(rows);
  }
}

}  // namespace relent::detail::inline samples
