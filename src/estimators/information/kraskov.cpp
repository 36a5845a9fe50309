#include "estimators/information/kraskov.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/parallel.hpp"
#include "estimators/samples/dependence.hpp"
#include "estimators/samples/digamma.hpp"
#include "estimators/samples/rows.hpp"

namespace relent::detail::inline information {
namespace {

constexpr Index most_kraskov_columns = 6;
constexpr int kraskov_neighbors = 3;

using Ranks = std::array<float, most_kraskov_columns>;

/// Each row's ranks, plus a random fraction so that no distances are equal. Ties are broken at
/// random, column by column, which changes no mutual information.
std::vector<Ranks> jittered_ranks(const Sample& joint, const std::vector<Index>& rows) {
  std::vector<Ranks> ranks(rows.size());
  for (Index c = 0; c < joint.dimension(); ++c) {
    std::vector<Index> order = random_order(std::ssize(rows), RandomStream(c));
    std::ranges::stable_sort(
        order, {}, [&](Index i) { return joint.values()[rows[i] * joint.dimension() + c]; });
    RandomStream stream = RandomStream(c).child(1);
    for (Index rank = 0; rank < std::ssize(rows); ++rank) {
      ranks[order[rank]][c] =
          static_cast<float>(static_cast<double>(rank) + 0.9 * stream.uniform());
    }
  }
  return ranks;
}

/// Calls `visit` with the distance, in the maximum norm over the columns from `first` to `end`, of
/// every other row that may be nearer than `reach`. The rows are sorted by the column `first`.
template <class Visit>
void visit_near_rows(const std::vector<Ranks>& sorted, const Ranks& own, Index first, Index end,
                     const float& reach, const Visit& visit) {
  const auto place = static_cast<Index>(own[first]);
  const Index size = std::ssize(sorted);
  for (Index step = 1; static_cast<float>(step - 1) < reach && step < size; ++step) {
    for (const Index other : {place - step, place + step}) {
      if (other >= 0 && other < size) {
        float distance = 0;
        for (Index c = first; c < end; ++c) {
          distance = std::max(distance, std::abs(sorted[other][c] - own[c]));
        }
        visit(distance);
      }
    }
  }
}

}  // namespace

std::optional<KraskovEstimate> kraskov_estimate(const Sample& joint, Index x_columns,
                                                Index threads) {
  const Index width = joint.dimension();
  if (width > most_kraskov_columns) {
    return std::nullopt;
  }
  // The search takes n^(2 - 1/d) steps.
  const double most_rows = std::pow(5e7, 1 / (2 - 1 / static_cast<double>(width)));
  const std::vector<Index> rows = independent_rows(joint, 0, static_cast<Index>(most_rows));
  const Index size = std::ssize(rows);
  const auto row_of = [&](Index row) { return joint.values().subspan(row * width, width); };
  std::vector<Index> distinct = rows;
  std::ranges::sort(distinct, std::ranges::lexicographical_compare, row_of);
  // Copies that resampling has made would be each other's neighbours.
  const auto are_equal = [&](Index a, Index b) { return std::ranges::equal(row_of(a), row_of(b)); };
  if (size < 64 ||
      distinct.end() - std::unique(distinct.begin(), distinct.end(), are_equal) > size / 100) {
    return std::nullopt;
  }

  std::vector<Ranks> by_x = jittered_ranks(joint, rows);
  std::vector<Ranks> by_y = by_x;
  std::ranges::sort(by_x, {}, [](const Ranks& row) { return row[0]; });
  std::ranges::sort(by_y, {}, [&](const Ranks& row) { return row[x_columns]; });
  std::vector<double> terms(size);
  constexpr Index chunk = 256;
  parallel_for((size + chunk - 1) / chunk, threads, [&](Index piece) {
    for (Index i = piece * chunk; i < std::min(size, (piece + 1) * chunk); ++i) {
      std::array<float, kraskov_neighbors> nearest{};
      nearest.fill(static_cast<float>(size));
      float& radius = nearest.back();
      visit_near_rows(by_x, by_x[i], 0, width, radius, [&](float distance) {
        if (distance < radius) {
          radius = distance;
          std::ranges::sort(nearest);
        }
      });
      const auto log_count = [&](const std::vector<Ranks>& sorted, Index first, Index end) {
        int count = 1;
        visit_near_rows(sorted, by_x[i], first, end, radius,
                        [&](float distance) { count += distance < radius ? 1 : 0; });
        return digamma(count);
      };
      terms[i] = log_count(by_x, 0, x_columns) + log_count(by_y, x_columns, width);
    }
  });
  const auto n = static_cast<double>(size);
  // The log of the mass within the k-th neighbour has the variance ψ'(k), about 1 / (k - 1/2).
  return KraskovEstimate{digamma(kraskov_neighbors) + digamma(n) -
                             std::accumulate(terms.begin(), terms.end(), 0.0) / n,
                         1 / std::sqrt((kraskov_neighbors - 0.5) * n)};
}

}  // namespace relent::detail::inline information
