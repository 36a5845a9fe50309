#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "relent/types.hpp"

// Tests of whether two columns of independent rows are associated.
namespace relent::detail::inline significance {

inline constexpr int bin_count = 16;

/// A function of the bin, and the share of a test's level that is spent on it.
struct BinScore {
  std::array<double, bin_count> values{};
  double share = 1;
};

/// A column as a test sees it.
struct BinnedColumn {
  std::vector<std::uint8_t> bins{};
  std::vector<BinScore> scores{};
};

/// Numbers go into bins by rank, with ties together, and are scored by location, by spread and by
/// each bin's indicator. Categories have only indicators, and share bins if they are too many.
BinnedColumn binned(const std::vector<double>& values, bool has_categories);

/// The product of two columns' first scores, whose mean shows their correlation.
BinnedColumn product_of(const BinnedColumn& a, const BinnedColumn& b);

/// Tests the covariance of each score of `a` with each of `b` under a random pairing of the rows,
/// and combines the tests by Bonferroni's rule. The result is at most 1.
double association_p_value(const BinnedColumn& a, const BinnedColumn& b);

}  // namespace relent::detail::inline significance
