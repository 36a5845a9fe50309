// Stratified sampling in one dimension. Each stratum of the pilot is divided into equal substrata,
// with one weighted point in each.
#include <algorithm>
#include <cmath>
#include <utility>

#include "estimators/partition/peaks.hpp"
#include "estimators/qmc/allocation.hpp"
#include "estimators/qmc/point_set.hpp"

#include <hwy/foreach_target.h>

#include "math/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline qmc {

void spread_kernel(double start, double width, Index n, double* u) {
  V index = hn::Iota(doubles, 0);
  Index i = 0;
  for (; i + lanes <= n; i += lanes, index = index + lanes) {
    store((start + index + load(u + i)) * width, u + i);
  }
  for (; i < n; ++i) {
    u[i] = (start + static_cast<double>(i) + u[i]) * width;
  }
}

void stretch_kernel(double below, double stretch, Index n, double* u) {
  const auto kernel = [=](V x, Out out) HWY_ATTR { out = hn::Max(x - below, splat(0)) * stretch; };
  transform(n, kernel, u, into(u));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline qmc
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline qmc {

HWY_EXPORT(spread_kernel);
HWY_EXPORT(stretch_kernel);

namespace {

/// Equal substrata of [0, 1], moved along by a random part of one, so that the first and last are
/// cut short. A jump near the edge of a fixed substratum would seldom show in any replicate.
class Substrata {
 public:
  Substrata(Index count, double shift)
      : count_(count),
        is_shifted_(count >= 4),
        first_part_(is_shifted_ ? shift : 1),
        width_(1 / static_cast<double>(is_shifted_ ? count - 1 : count)) {}

  [[nodiscard]] double width() const { return width_; }

  /// Turns uniform numbers into a point in each substratum from `first` on.
  void spread(Index first, Index n, double* u) const {
    if (is_shifted_ && first == 0) {
      u[0] = 1 - first_part_ * u[0];
    }
    if (is_shifted_ && first + n == count_) {
      u[n - 1] *= 1 - first_part_;
    }
    const double start = static_cast<double>(first) + first_part_ - 1;
    HWY_DYNAMIC_DISPATCH(spread_kernel)(start, width_, n, u);
  }

  /// Lightens the short substrata among those, whose points are in the batch from `start` on.
  void reweight(Index first, Index n, StratumBatch& batch, Index start) const {
    if (is_shifted_ && first == 0) {
      batch.reweight(start, std::log(first_part_));
    }
    if (is_shifted_ && first + n == count_) {
      batch.reweight(start + n - 1, std::log(1 - first_part_));
    }
  }

 private:
  Index count_;
  bool is_shifted_;
  double first_part_;
  double width_;
};

class StratifiedPoints final : public PointSet {
 public:
  StratifiedPoints(const Task& task, std::vector<LogAxis> axes, Allocation allocation)
      : task_(task),
        axes_(std::move(axes)),
        strata_(std::move(allocation.strata)),
        shares_before_(std::move(allocation.shares_before)) {}

  [[nodiscard]] Sums sum(const RandomStream& replicate, Index size, Index first,
                         Index count) const override {
    const double shift = replicate.child(0).uniform();
    RandomStream stream = replicate.child(1 + first / block_size);
    // A substratum that spans two strata has a jump in it, which only a discrete pair has anyway.
    const bool by_stratum = !axes_.empty() && size >= 2 * std::ssize(strata_);
    StratumBatch batch(task_);
    Sums sums;
    for_each_piece(count, batch_size, [&](Index done, Index n) {
      Batch u;
      stream.uniform(u.first(n));
      if (by_stratum) {
        place_by_stratum(size, shift, first + done, u.first(n), batch);
      } else {
        place_across_strata(size, shift, first + done, u.first(n), batch);
      }
      sums[0].merge({n, batch.evaluate(n)});
    });
    return sums;
  }

  [[nodiscard]] bool is_extensible() const override { return false; }
  [[nodiscard]] Finiteness variance() const override { return Finiteness::finite; }

 private:
  /// Each stratum has one point, and its share of the rest.
  [[nodiscard]] Index points_before(Index stratum, Index size) const {
    const auto spare = static_cast<double>(size - std::ssize(strata_));
    return stratum + static_cast<Index>(shares_before_[stratum] * spare);
  }

  /// Where the search for a point's stratum may start.
  [[nodiscard]] Index stratum_not_after(Index point, Index size) const {
    const Index count = std::ssize(strata_);
    const double share = static_cast<double>(point - count) / static_cast<double>(size - count);
    return std::upper_bound(shares_before_.begin() + 1, shares_before_.end(), share) -
           shares_before_.begin() - 1;
  }

  void place_by_stratum(Index size, double shift, Index first, std::span<double> u,
                        StratumBatch& batch) const {
    for (Index c = stratum_not_after(first, size), start = 0; start < std::ssize(u); ++c) {
      const Index end = points_before(c + 1, size);
      const Index n = std::min(end - first, std::ssize(u)) - start;
      if (n > 0) {
        const Index begin = points_before(c, size);
        const Substrata substrata(end - begin, shift);
        substrata.spread(first + start - begin, n, &u[start]);
        batch.place(strata_[c], start, n, &u[start],
                    std::log(static_cast<double>(size) * substrata.width() * strata_[c].width()));
        substrata.reweight(first + start - begin, n, batch, start);
        start += n;
      }
    }
  }

  void place_across_strata(Index size, double shift, Index first, std::span<double> u,
                           StratumBatch& batch) const {
    const Substrata substrata(size, shift);
    substrata.spread(first, std::ssize(u), u.data());
    const auto last = shares_before_.end() - 1;
    for (auto from = u.begin(); from != u.end();) {
      const auto above = std::upper_bound(shares_before_.begin() + 1, last, *from);
      const auto to = above == last ? u.end() : std::lower_bound(from + 1, u.end(), *above);
      const double below = above[-1];
      const double stretch = 1 / (*above - below);
      HWY_DYNAMIC_DISPATCH(stretch_kernel)(below, stretch, to - from, &*from);
      const Stratum& stratum = strata_[above - shares_before_.begin() - 1];
      batch.place(
          stratum, from - u.begin(), to - from, &*from,
          std::log(static_cast<double>(size) * substrata.width() * stretch * stratum.width()));
      from = to;
    }
    substrata.reweight(first, std::ssize(u), batch, 0);
  }

  const Task& task_;
  /// The strata point into it.
  std::vector<LogAxis> axes_;
  std::vector<Stratum> strata_;
  std::vector<double> shares_before_;
};

}  // namespace

std::unique_ptr<PointSet> stratified_points(const Task& task) {
  std::vector<LogAxis> axes;
  if (task.pair.p.space_of(0) != Space::discrete) {
    axes = axes_with_peaks(task);
  }
  std::optional<Allocation> found = allocate_strata(task, axes);
  return found ? std::make_unique<StratifiedPoints>(task, std::move(axes), std::move(*found))
               : nullptr;
}

}  // namespace relent::detail::inline qmc
#endif
