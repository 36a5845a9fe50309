// A mixture's quantile lies between its components' quantiles. It is found among the doubles, and
// then again as an offset from the nearest anchor.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <utility>

#include "distributions/composite/mixture_numerics.hpp"
#include "math/constants.hpp"

namespace relent::detail::inline composite {
namespace {

constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63;

/// Counts the doubles in increasing order.
std::uint64_t rank_of(double x) {
  const auto bits = std::bit_cast<std::uint64_t>(std::abs(x));
  return x < 0 ? sign_bit - bits : sign_bit + bits;
}

double of_rank(std::uint64_t rank) {
  return rank < sign_bit ? -std::bit_cast<double>(sign_bit - rank)
                         : std::bit_cast<double>(rank - sign_bit);
}

/// The least double at which an increasing `f` is not negative, or with `any_zero` the first zero
/// met. It takes Illinois steps (Dowell and Jarratt 1971), and bisects by rank whenever three of
/// them have not halved the bracket.
double first_crossing(const std::function<double(double)>& f, Interval guess, bool any_zero) {
  double low = guess.lower;
  double high = guess.upper;
  double at_low = f(low);
  double at_high = f(high);
  if (any_zero && (at_low == 0 || at_high == 0)) {
    return at_low == 0 ? low : high;
  }
  if (at_low >= 0) {
    high = std::exchange(low, -infinity);
    at_high = std::exchange(at_low, -infinity);
  } else if (at_high < 0) {
    low = std::exchange(high, infinity);
    at_low = std::exchange(at_high, infinity);
  }
  std::uint64_t earlier_width = rank_of(high) - rank_of(low);
  int last_side = 0;
  for (int step = 1; rank_of(high) - rank_of(low) > 1; ++step) {
    const std::uint64_t width = rank_of(high) - rank_of(low);
    const double secant = low + (high - low) * (at_low / (at_low - at_high));
    const bool stalled = step % 4 == 0 && width > std::exchange(earlier_width, width) / 2;
    const bool bisects = stalled || !std::isfinite(secant) || std::isinf(at_high);
    const double x =
        of_rank(bisects ? rank_of(low) + width / 2
                        : std::clamp(rank_of(secant), rank_of(low) + 1, rank_of(high) - 1));
    const double value = f(x);
    if (any_zero && value == 0) {
      return x;
    }
    if (value < 0) {
      low = x;
      at_low = value;
      at_high /= last_side < 0 ? 2 : 1;
      last_side = -1;
    } else {
      high = x;
      at_high = value;
      at_low /= last_side > 0 ? 2 : 1;
      last_side = 1;
    }
  }
  return high;
}

}  // namespace

Point mixture_quantile(const Model& mixture, double probability, Tail tail) {
  Interval guess{infinity, -infinity};
  std::vector<double> anchors;
  for (const Model* component : flattened_components(mixture)) {
    const Interval ends = component->support();
    anchors.insert(anchors.end(), {ends.lower, ends.upper});
    if (component->has_tail_quantile()) {
      const Point own = probability <= 0.5 ? component->tail_quantile(probability, tail)
                                           : component->tail_quantile(1 - probability, Tail::upper);
      guess = {std::min(guess.lower, own.x()), std::max(guess.upper, own.x())};
      anchors.push_back(own.origin);
    }
  }
  if (guess.lower > guess.upper) {
    guess = {-1, 1};
  }
  std::erase_if(anchors, [](double anchor) { return !std::isfinite(anchor); });

  const auto excess = [&](const Point& point) {
    const double log_ratio = std::log(mixture.tail_probability(point, tail) / probability);
    return tail == Tail::lower ? log_ratio : -log_ratio;
  };
  if (mixture.space() == Space::discrete) {
    const auto at_whole = [&](double x) { return excess(exactly(std::floor(x))) < 0 ? -1.0 : 1.0; };
    return exactly(first_crossing(at_whole, {guess.lower - 1, guess.upper}, false));
  }
  // Across a gap in the support the cdf is flat, and only the gap's lower end will do.
  const std::optional<SupportSet> support = mixture.support_set(0);
  const bool any_zero = support && support->size() == 1;
  const double x = first_crossing([&](double at) { return excess(exactly(at)); }, guess, any_zero);
  if (anchors.empty()) {
    return exactly(x);
  }

  const double near = std::clamp(x, -largest_double, largest_double);
  const double anchor = std::ranges::min(anchors, {}, [&](double a) { return std::abs(a - near); });
  const auto by_offset = [&](double offset) {
    return Point{anchor, offset, std::log(std::abs(offset))};
  };
  const double margin = 2 * epsilon * std::max(std::abs(near), std::abs(anchor));
  const double offset = first_crossing([&](double at) { return excess(by_offset(at)); },
                                       {near - anchor - margin, near - anchor + margin}, any_zero);
  if (std::isnormal(offset) && std::abs(offset) < largest_double) {
    return by_offset(offset);
  }

  // The offset has left the doubles, so its logarithm must be found.
  const double at_anchor = excess(exactly(anchor));
  if (at_anchor == 0 && std::abs(offset) < 1) {
    return exactly(anchor);
  }
  const double side = at_anchor < 0 ? 1 : -1;
  const auto by_log = [&](double t) { return Point{anchor, side * std::exp(t), t}; };
  return by_log(
      first_crossing([&](double t) { return side * excess(by_log(t)); }, {-750, 750}, true));
}

}  // namespace relent::detail::inline composite
