// Flexible models need far more rows for each further column, so they are given only a few.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "estimators/information/canonical.hpp"
#include "estimators/information/critics.hpp"
#include "estimators/samples/rows.hpp"

namespace relent::detail::inline information {
namespace {

constexpr Index most_columns = 6;
constexpr std::size_t most_directions = 3;

/// The features of one side.
struct SideFeatures {
  Index first = 0;  ///< The side's first column in a row.
  Index width = 0;
  std::vector<Index> columns{};
  std::vector<Projection> directions{};

  /// The cube root of a chi-square is nearly normal (Wilson and Hilferty, 1931).
  [[nodiscard]] double radius(const double* row) const {
    const auto count = static_cast<double>(width);
    const double squares = std::inner_product(row + first, row + first + width, row + first, 0.0);
    return (std::cbrt(squares / count) - 1) * std::sqrt(std::min(4.5 * count, 4.5 + 2 * count));
  }
  [[nodiscard]] Index size() const {
    return std::ssize(columns) + std::ssize(directions) + (width > 1 ? 1 : 0);
  }
  void append(const double* row, std::vector<double>& out) const {
    std::ranges::for_each(columns, [&](Index c) { out.push_back(row[first + c]); });
    std::ranges::for_each(directions,
                          [&](const Projection& to) { out.push_back(to(row + first)); });
    if (width > 1) {
      out.push_back(radius(row));
    }
  }
};

using BothSides = std::array<SideFeatures, 2>;

/// The moments of each column, then of each one's size, and then of the two radii.
ColumnMoments moments_with_sizes(const Sample& joint, const BothSides& sides) {
  const Index count = std::min<Index>(joint.size(), 8192);
  std::vector<double> values;
  for (Index i = 0; i < count; ++i) {
    const Values row = joint.values().subspan(i * joint.dimension(), joint.dimension());
    values.insert(values.end(), row.begin(), row.end());
    std::ranges::for_each(row, [&](double z) { values.push_back(std::abs(z)); });
    values.insert(values.end(), {sides[0].radius(row.data()), sides[1].radius(row.data())});
  }
  return ColumnMoments({std::move(values),
                        2 * joint.dimension() + 2,
                        {.weights = {joint.weights().begin(), joint.weights().begin() + count}}});
}

/// The columns of side k whose value or size is correlated beyond chance with the other side's.
std::vector<Index> telling_columns(const ColumnMoments& moments, const BothSides& sides, int k) {
  const Index width = sides[0].width + sides[1].width;
  std::vector<Index> others{2 * width + 1 - k};
  for (Index c = sides[1 - k].first; c < sides[1 - k].first + sides[1 - k].width; ++c) {
    others.insert(others.end(), {c, width + c});
  }
  std::vector<double> strengths(sides[k].width);
  for (Index c = 0; c < sides[k].width; ++c) {
    for (const Index a : {sides[k].first + c, width + sides[k].first + c}) {
      for (const Index b : others) {
        strengths[c] = std::max(strengths[c],
                                moments.rows * std::pow(moments.covariance(a, b), 2) /
                                    (moments.covariance(a, a) * moments.covariance(b, b) + 1e-12));
      }
    }
  }
  const double by_chance =
      2 * std::log(2.0 * static_cast<double>(sides[k].width * std::ssize(others)));
  std::vector<Index> columns = sorted_order(strengths, 1, 0);
  std::ranges::reverse(columns);
  // With no sign of which columns matter, an interaction of the likeliest may still be found.
  const Index count = std::ranges::count_if(strengths, [&](double s) { return s > by_chance; });
  columns.resize(count == 0 ? most_columns : std::min(count, most_columns));
  return columns;
}

BothSides choose_features(const Sample& joint, Index x_width) {
  BothSides sides{{{0, x_width}, {x_width, joint.dimension() - x_width}}};
  std::ranges::for_each(sides,
                        [](SideFeatures& side) { side.columns = positions_below(side.width); });
  if (std::max(sides[0].width, sides[1].width) <= most_columns) {
    return sides;
  }
  const ColumnMoments moments = moments_with_sizes(joint, sides);
  const std::vector<CanonicalPair> pairs = canonical_pairs(joint, x_width);
  for (const int k : {0, 1}) {
    if (sides[k].width > most_columns) {
      sides[k].columns = telling_columns(moments, sides, k);
      for (std::size_t i = 0; i < std::min(pairs.size(), most_directions); ++i) {
        sides[k].directions.push_back(k == 0 ? pairs[i].of_x : pairs[i].of_y);
      }
    }
  }
  return sides;
}

std::vector<double> features_of(const BothSides& sides, Values rows) {
  std::vector<double> values;
  for (std::size_t i = 0; i < rows.size(); i += sides[0].width + sides[1].width) {
    std::ranges::for_each(sides, [&](const SideFeatures& side) { side.append(&rows[i], values); });
  }
  return values;
}

class FewFeatures final : public LogRatioEstimator {
 public:
  FewFeatures(Index x_width, std::function<SharedEstimator(Index)> make)
      : x_width_(x_width), make_(std::move(make)) {}

 private:
  [[nodiscard]] LogRatio fit(const Sample& p, const Sample& q, std::uint64_t seed) const override {
    const BothSides sides = choose_features(p, x_width_);
    const auto reduced = [&](const Sample& sample) {
      return Sample(features_of(sides, sample.values()), sides[0].size() + sides[1].size(),
                    {.weights = {sample.weights().begin(), sample.weights().end()}});
    };
    const LogRatio model = make_(sides[0].size())->fit(reduced(p), reduced(q), seed);
    return model ? [sides, model](Values rows) { return model(features_of(sides, rows)); }
                 : LogRatio();
  }

  Index x_width_;
  std::function<SharedEstimator(Index)> make_;
};

}  // namespace

SharedEstimator on_few_features(Index x_width, std::function<SharedEstimator(Index)> make) {
  return std::make_shared<FewFeatures>(x_width, std::move(make));
}

}  // namespace relent::detail::inline information
