#include "estimators/significance/association.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>

#include "estimators/samples/rows.hpp"
#include "math/arrays.hpp"
#include "math/constants.hpp"

namespace relent::detail::inline significance {
namespace {

using ByBin = std::array<double, bin_count>;

ByBin counts_of(const std::vector<std::uint8_t>& bins) {
  ByBin counts{};
  std::ranges::for_each(bins, [&](std::uint8_t bin) { ++counts[bin]; });
  return counts;
}

std::vector<std::uint8_t> bins_by_rank(const std::vector<double>& values) {
  const std::vector<Index> order = sorted_order(values, 1, 0);
  const Index n = std::ssize(order);
  std::vector<std::uint8_t> bins(n);
  for (Index first = 0, end = 0; first < n; first = end) {
    while (end < n && values[order[end]] == values[order[first]]) {
      ++end;
    }
    for (Index i = first; i < end; ++i) {
      bins[order[i]] = static_cast<std::uint8_t>((first + end) * bin_count / (2 * n));
    }
  }
  return bins;
}

std::vector<std::uint8_t> bins_by_frequency(const std::vector<double>& codes) {
  std::map<double, Index> ranks;
  std::ranges::for_each(codes, [&](double code) { ++ranks[code]; });
  std::vector<std::pair<double, Index>> commonest(ranks.begin(), ranks.end());
  std::ranges::stable_sort(commonest, std::greater(), &std::pair<double, Index>::second);
  for (Index rank = 0; rank < std::ssize(commonest); ++rank) {
    ranks[commonest[rank].first] = rank % bin_count;
  }
  std::vector<std::uint8_t> bins(codes.size());
  std::ranges::transform(codes, bins.begin(),
                         [&](double code) { return static_cast<std::uint8_t>(ranks[code]); });
  return bins;
}

/// A score less its mean over the rows.
struct CentredScore {
  CentredScore(const BinScore& score, const ByBin& counts) : share(score.share) {
    const double mean =
        std::inner_product(counts.begin(), counts.end(), score.values.begin(), 0.0) /
        std::reduce(counts.begin(), counts.end());
    for (int i = 0; i < bin_count; ++i) {
      values[i] = counts[i] > 0 ? score.values[i] - mean : 0;
      squares += counts[i] * values[i] * values[i];
      for (int j = 0; j < i; ++j) {
        const double gap = std::abs(score.values[i] - score.values[j]);
        step = counts[i] * counts[j] * gap > 0 ? std::min(step, gap) : step;
      }
    }
  }

  ByBin values{};
  double share;
  double squares = 0;
  double step = infinity;  ///< The least gap between its values.
};

/// The normal deviate whose tail is that of the sum of products at `sum`, by the saddle-point
/// approximation (Daniels, 1954). The plain deviate overstates the evidence of a few rare rows.
double saddle_point_deviate(const CentredScore& a, const ByBin& a_counts, const CentredScore& b,
                            const ByBin& b_counts, double sum) {
  const double n = std::reduce(b_counts.begin(), b_counts.end());
  double best = 0;
  // Any tilt gives a lower bound, and the exponent is concave in it.
  for (int k = -40; k <= 4; ++k) {
    const double tilt = std::exp2(k / 4.0) * sum * n / (a.squares * b.squares);
    double exponent = tilt * sum;
    for (int i = 0; i < bin_count; ++i) {
      double mean = 0;
      for (int j = 0; j < bin_count && a_counts[i] > 0; ++j) {
        mean += b_counts[j] / n * std::exp(tilt * a.values[i] * b.values[j]);
      }
      exponent -= a_counts[i] > 0 ? a_counts[i] * std::log(mean) : 0;
    }
    if (!(exponent > best)) {
      break;
    }
    best = exponent;
  }
  return std::sqrt(2 * best);
}

}  // namespace

BinnedColumn binned(const std::vector<double>& values, bool has_categories) {
  BinnedColumn column{has_categories ? bins_by_frequency(values) : bins_by_rank(values)};
  const ByBin counts = counts_of(column.bins);
  const auto occupied = static_cast<double>(bin_count - std::ranges::count(counts, 0));
  BinScore location{.share = occupied > 2 ? 0.6 : 1};
  BinScore spread{.share = 0.25};
  std::vector<BinScore> indicators;
  double below = 0;
  for (int bin = 0; bin < bin_count; below += counts[bin++]) {
    if (counts[bin] > 0) {
      const double z =
          normal_quantile((below + counts[bin] / 2) / static_cast<double>(values.size()));
      location.values[bin] = z;
      spread.values[bin] = z * z;
      indicators.push_back({.share = (has_categories ? 1 : 0.15) / occupied});
      indicators.back().values[bin] = 1;
    }
  }
  if (occupied <= 2) {
    column.scores = {location};
    return column;
  }
  if (!has_categories) {
    column.scores = {location, spread};
  }
  column.scores.insert(column.scores.end(), indicators.begin(), indicators.end());
  return column;
}

BinnedColumn product_of(const BinnedColumn& a, const BinnedColumn& b) {
  BinnedColumn product{a.bins, {BinScore()}};
  std::iota(product.scores[0].values.begin(), product.scores[0].values.end(), 0);
  for (std::size_t row = 0; row < a.bins.size(); ++row) {
    const double value = a.scores[0].values[a.bins[row]] * b.scores[0].values[b.bins[row]];
    product.bins[row] = static_cast<std::uint8_t>(std::clamp(2 * value + 7.5, 0.0, 15.0));
  }
  return product;
}

double association_p_value(const BinnedColumn& a, const BinnedColumn& b) {
  std::array<ByBin, bin_count> table{};
  for (std::size_t row = 0; row < a.bins.size(); ++row) {
    ++table[a.bins[row]][b.bins[row]];
  }
  const ByBin a_counts = counts_of(a.bins);
  const ByBin b_counts = counts_of(b.bins);
  std::vector<CentredScore> of_b;
  std::ranges::for_each(b.scores, [&](const BinScore& each) { of_b.emplace_back(each, b_counts); });
  double least = 1;
  for (const BinScore& each : a.scores) {
    const CentredScore first(each, a_counts);
    for (const CentredScore& second : of_b) {
      double sum = 0;
      for (int i = 0; i < bin_count; ++i) {
        sum += first.values[i] *
               std::inner_product(table[i].begin(), table[i].end(), second.values.begin(), 0.0);
      }
      // Yates's correction for continuity.
      const double size = std::abs(sum) - first.step * second.step / 2;
      const auto p_value = [&](double z) {
        return 2 * normal_cdf(-z) / first.share / second.share;
      };
      if (size <= 0) {
        continue;
      }
      const double z = size * std::sqrt(static_cast<double>(a.bins.size() - 1) /
                                        (first.squares * second.squares));
      if (p_value(z) < least) {
        const double tilted =
            saddle_point_deviate(first, a_counts, second, b_counts, std::copysign(size, sum));
        least = std::min(least, p_value(std::min(z, tilted)));
      }
    }
  }
  return least;
}

}  // namespace relent::detail::inline significance
