#include "estimators/samples/ties.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>

#include "core/text.hpp"
#include "estimators/samples/spread.hpp"

namespace relent::detail::inline samples {
namespace {

/// How many values repeat an earlier one. Hashing spares data without ties a sort of each column.
Index count_repeats(const std::vector<double>& column) {
  const auto bits = std::bit_width(column.size() + column.size() / 2);
  std::vector<double> table(std::size_t{1} << bits, infinity);
  Index repeats = 0;
  for (const double x : column) {
    constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    const std::uint64_t mixed = std::bit_cast<std::uint64_t>(x + 0.0) * golden_ratio;
    std::size_t slot = (mixed ^ (mixed >> 32)) * golden_ratio >> (64 - bits);
    while (table[slot] != infinity && table[slot] != x) {
      slot = (slot + 1) & (table.size() - 1);
    }
    repeats += table[slot] == x ? 1 : 0;
    table[slot] = x;
  }
  return repeats;
}

/// The distinct values of a column, in increasing order.
class Levels {
 public:
  explicit Levels(std::vector<double> column) {
    std::sort(column.begin(), column.end());
    for (const double x : column) {
      if (values_.empty() || x != values_.back()) {
        values_.push_back(x);
        counts_.push_back(0);
      }
      ++counts_.back();
    }
  }

  [[nodiscard]] const std::vector<double>& values() const { return values_; }
  [[nodiscard]] Index find(double x) const {
    return std::lower_bound(values_.begin(), values_.end(), x) - values_.begin();
  }
  [[nodiscard]] Index count(Index level) const {
    return level >= 0 && level < std::ssize(counts_) ? counts_[level] : 0;
  }

  /// The step to which a level seems to be rounded. The gaps below and above are taken apart, since
  /// rounding to significant digits changes its step at each power of ten.
  [[nodiscard]] double step(Index level) const {
    constexpr Index window = 32;
    return std::min(least_gap(level - 1, 2),
                    std::max(least_gap(level - window, window), least_gap(level, window)));
  }

  /// Whether `x` is far more frequent than the levels beside it.
  [[nodiscard]] bool is_atom(double x) const {
    const Index level = find(x);
    return count(level) >= 8 * std::max({Index{1}, count(level - 1), count(level + 1)}) &&
           values_[level] == x;
  }

 private:
  /// Of `count` gaps from the one above the level `first`, moved to lie within the levels.
  [[nodiscard]] double least_gap(Index first, Index count) const {
    const Index gaps = std::ssize(values_) - 1;
    first = std::max<Index>(std::min(first, gaps - count), 0);
    double least = gaps == 0 ? 0 : infinity;
    for (Index i = first; i < std::min(first + count, gaps); ++i) {
      least = std::min(least, bounded_difference(values_[i + 1], values_[i]));
    }
    return least;
  }

  std::vector<double> values_;
  std::vector<Index> counts_;
};

/// Where each run of equal rows starts, and then the number of rows.
std::vector<Index> run_starts(const Rows& sorted) {
  std::vector<Index> starts{0};
  for (Index i = 1; i < sorted.size(); ++i) {
    if (!std::equal(sorted[i - 1], sorted[i], sorted[i])) {
      starts.push_back(i);
    }
  }
  starts.push_back(sorted.size());
  return starts;
}

/// Where rounding makes rows meet by chance, a row has another one step above it more often than
/// it has a repeat. Copies show by repeats without such neighbours. `last` was sorted last.
bool repeats_are_copies(const Rows& sorted, const std::vector<Index>& starts, Index last) {
  const Levels levels(sorted.column(last));
  Index repeated = 0;
  Index adjacent = 0;
  for (std::size_t run = 0; run + 1 < starts.size(); ++run) {
    repeated += starts[run + 1] - starts[run] > 1 ? 1 : 0;
    if (run + 2 < starts.size()) {
      const double* row = sorted[starts[run]];
      const double* next = sorted[starts[run + 1]];
      const bool is_above = std::equal(row, row + last, next) &&
                            std::equal(row + last + 1, row + sorted.dimension, next + last + 1) &&
                            next[last] - row[last] <= 1.01 * levels.step(levels.find(row[last]));
      adjacent += is_above ? 1 : 0;
    }
  }
  return repeated > 2 * adjacent + 1;
}

bool shares_values(const Rows& rows, const Rows& other, Index column) {
  std::vector<double> values = other.column(column);
  std::ranges::sort(values);
  const auto is_shared = [&](double x) { return std::ranges::binary_search(values, x); };
  return 20 * std::ranges::count_if(rows.column(column), is_shared) > rows.size();
}

Rows merge_copies(const Rows& sorted, const std::vector<Index>& starts) {
  // A run far longer than the mean is an atom, not a chain that stood still.
  const Index longest = 20 * sorted.size() / (std::ssize(starts) - 1);
  Rows merged{.dimension = sorted.dimension};
  for (std::size_t run = 0; run + 1 < starts.size(); ++run) {
    const Index length = starts[run + 1] - starts[run];
    if (length <= longest) {
      merged.append(sorted, starts[run]);
      merged.weights.back() =
          std::reduce(&sorted.weights[starts[run]], &sorted.weights[starts[run]] + length);
    } else {
      for (Index i = starts[run]; i < starts[run + 1]; ++i) {
        merged.append(sorted, i);
      }
    }
  }
  return merged;
}

double bounded_sum(double a, double b) { return bounded_difference(a, -b); }

void spread_over_steps(Rows& rows, const Rows& other, Index column, const Interval& support,
                       RandomStream& stream) {
  std::vector<double> pooled = rows.column(column);
  std::ranges::copy(other.column(column), std::back_inserter(pooled));
  const Levels levels(std::move(pooled));
  std::vector<double> steps(levels.values().size());
  for (Index level = 0; level < std::ssize(steps); ++level) {
    steps[level] = levels.count(level) > 1 ? levels.step(level) : 0;
  }
  for (Index i = 0; i < rows.size(); ++i) {
    double& x = rows[i][column];
    double move = steps[levels.find(x)] * (stream.uniform() - 0.5);
    if (x == levels.values().front() && x <= support.lower) {
      move = std::abs(move);
    } else if (x == levels.values().back() && x >= support.upper) {
      move = -std::abs(move);
    }
    x = bounded_sum(x, move);
  }
}

}  // namespace

Ties untie(Rows& rows, const Rows& other, const std::function<Interval(Index)>& support,
           RandomStream stream) {
  std::vector<Index> repeats(rows.dimension);
  for (Index c = 0; c < rows.dimension; ++c) {
    repeats[c] = count_repeats(rows.column(c));
  }
  const auto [fewest, most] = std::minmax_element(repeats.begin(), repeats.end());
  if (*most == 0) {
    return {};
  }
  Ties ties{.share = static_cast<double>(*most) / static_cast<double>(rows.size()),
            .column = most - repeats.begin()};
  const Index finest = fewest - repeats.begin();
  rows = rows.picked(sorted_order(rows.values, rows.dimension, finest));
  const std::vector<Index> starts = run_starts(rows);
  // Rows that the other sample has too repeat by their nature, as do a few that make up a sample.
  const Index distinct = std::ssize(starts) - 1;
  ties.merged = distinct >= std::max<Index>(32, rows.size() / 50) &&
                !shares_values(rows, other, finest) && repeats_are_copies(rows, starts, finest);
  if (ties.merged) {
    rows = merge_copies(rows, starts);
  }
  for (Index c = 0; c < rows.dimension; ++c) {
    if (repeats[c] > 0) {
      spread_over_steps(rows, other, c, support(c), stream);
    }
  }
  return ties;
}

void widen_shared_atoms(BySource<Rows>& rows, const BySource<Rows>& recorded, RandomStream stream) {
  for (Index c = 0; c < rows[Source::p].dimension; ++c) {
    const Levels of_p(recorded[Source::p].column(c));
    const Levels of_q(recorded[Source::q].column(c));
    std::vector<double> atoms;
    std::copy_if(of_p.values().begin(), of_p.values().end(), std::back_inserter(atoms),
                 [&](double x) { return of_p.is_atom(x) && of_q.is_atom(x); });
    if (atoms.empty()) {
      continue;
    }
    const double width = spread_of(of_p.values()).scale / static_cast<double>(atoms.size());
    for (const Source source : sources) {
      for (Index i = 0; i < rows[source].size(); ++i) {
        const double was = recorded[source][i][c];
        const auto above = std::lower_bound(atoms.begin(), atoms.end(), was);
        const double within = above != atoms.end() && *above == was ? stream.uniform() : 0;
        double& x = rows[source][i][c];
        x = bounded_sum(x, width * (static_cast<double>(above - atoms.begin()) + within));
      }
    }
  }
}

std::optional<Warning> warn_of_ties(const Ties& ties, const std::string& column) {
  if (ties.share < 0.005) {
    return std::nullopt;
  }
  return Warning{
      "ties",
      "In " + column + ", " + format_number(std::round(100 * ties.share)) +
          "% of the values repeat another. " +
          (ties.merged
               ? "Copies of a row count as one point of their joint weight, and other repeats were"
               : "They were") +
          " spread at random over the step to which they seem to be rounded."};
}

}  // namespace relent::detail::inline samples
