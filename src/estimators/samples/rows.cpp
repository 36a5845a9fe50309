#include "estimators/samples/rows.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace relent::detail::inline samples {

std::vector<double> Rows::column(Index coordinate) const {
  std::vector<double> result(size());
  for (Index i = 0; i < size(); ++i) {
    result[i] = (*this)[i][coordinate];
  }
  return result;
}

void Rows::append(const Rows& from, Index row) {
  values.insert(values.end(), from[row], from[row] + dimension);
  weights.push_back(from.weights[row]);
  origins.push_back(from.origins[row]);
}

Rows Rows::picked(std::span<const Index> positions) const {
  const std::size_t count = positions.size();
  Rows result{dimension, std::vector<double>(count * dimension), std::vector<double>(count),
              std::vector<Index>(count)};
  for (Index i = 0; i < result.size(); ++i) {
    for (Index c = 0; c < dimension; ++c) {
      result[i][c] = (*this)[positions[i]][c];
    }
    result.weights[i] = weights[positions[i]];
    result.origins[i] = origins[positions[i]];
  }
  return result;
}

Rows Rows::first(Index count) const { return picked(positions_below(std::min(count, size()))); }

Rows rows_of(const Sample& sample, std::span<const Index> columns) {
  Rows rows{.dimension = std::ssize(columns),
            .weights = std::vector<double>(sample.size(), 1),
            .origins = positions_below(sample.size())};
  std::ranges::copy(sample.weights(), rows.weights.begin());
  rows.values.reserve(sample.size() * columns.size());
  for (Index i = 0; i < rows.size(); ++i) {
    for (const Index column : columns) {
      rows.values.push_back(sample.values()[i * sample.dimension() + column]);
    }
  }
  return rows;
}

std::vector<Index> positions_below(Index count) {
  std::vector<Index> positions(count);
  std::iota(positions.begin(), positions.end(), 0);
  return positions;
}

// Unlike std::shuffle, this gives the same order with every standard library.
std::vector<Index> random_order(Index count, RandomStream stream) {
  std::vector<Index> order = positions_below(count);
  for (Index i = 1; i < count; ++i) {
    std::swap(order[i], order[stream() % static_cast<std::uint64_t>(i + 1)]);
  }
  return order;
}

std::vector<Index> sorted_order(std::span<const double> values, Index dimension, Index last) {
  // Most comparisons end at the leading column, which is kept beside the position for the cache.
  std::vector<std::pair<double, Index>> keys(values.size() / dimension);
  for (Index i = 0; i < std::ssize(keys); ++i) {
    keys[i] = {values[i * dimension + (last + 1) % dimension], i};
  }
  std::sort(keys.begin(), keys.end(), [&](const auto& a, const auto& b) {
    if (a.first != b.first) {
      return a.first < b.first;
    }
    for (Index step = 2; step <= dimension; ++step) {
      const double x = values[a.second * dimension + (last + step) % dimension];
      const double y = values[b.second * dimension + (last + step) % dimension];
      if (x != y) {
        return x < y;
      }
    }
    return a.second < b.second;
  });
  std::vector<Index> order(keys.size());
  std::transform(keys.begin(), keys.end(), order.begin(),
                 [](const auto& key) { return key.second; });
  return order;
}

}  // namespace relent::detail::inline samples
