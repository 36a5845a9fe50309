#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "distributions/laws.hpp"
#include "math/batch.hpp"
#include "math/constants.hpp"
#include "math/scalar.hpp"

namespace relent::test {
namespace {

using detail::infinity;
using detail::Model;

constexpr Index draw_count = 8192;

/// Standard errors that a right mean stays within, with room for terms as skewed as those allowed.
constexpr double most_errors = 7;

/// Beyond this, too few draws reach the values that make up a moment.
constexpr double tame_kurtosis = 20;

double mean_of(const std::vector<double>& values) {
  double mean = 0;
  for (const double value : values) {
    mean += value / static_cast<double>(values.size());
  }
  return mean;
}

void check_mean_is_zero(std::vector<double> terms, double rounding) {
  const double mean = mean_of(terms);
  for (double& term : terms) {
    term = detail::square(term - mean);
  }
  const double error = std::sqrt(mean_of(terms) / static_cast<double>(terms.size()));
  CHECK(std::abs(mean) <= most_errors * error + rounding);
}

bool is_tame(const Moments& moments) {
  return std::isnormal(moments.variance) && moments.excess_kurtosis < tame_kurtosis;
}

}  // namespace

void draws_have_the_stated_moments(const Model& model, RandomStream& stream) {
  const std::vector<double> draws = model.rvs(draw_count, stream);
  for (Index coordinate = 0; coordinate < model.dimension(); ++coordinate) {
    CAPTURE(coordinate);
    std::vector<double> values(draw_count);
    for (Index i = 0; i < draw_count; ++i) {
      values[i] = draws[i * model.dimension() + coordinate];
    }
    const Interval support = model.support(coordinate);
    CHECK(std::all_of(values.begin(), values.end(),
                      [&](double x) { return x >= support.lower && x <= support.upper; }));

    const std::optional<Moments> moments = model.moments_of(coordinate);
    if (!moments || !is_tame(*moments)) {
      continue;
    }
    const double deviation = std::sqrt(moments->variance);
    const double rounding = 8 * detail::epsilon * (1 + std::abs(moments->mean) / deviation);
    std::vector<double> squares;
    squares.reserve(draw_count);
    for (double& value : values) {
      value = (value - moments->mean) / deviation;
      squares.push_back(value * value);
    }
    CHECK(std::abs(mean_of(values)) <= most_errors / std::sqrt(draw_count) + rounding);
    CHECK(std::abs(mean_of(squares) - 1) <=
          most_errors * std::sqrt((moments->excess_kurtosis + 2.001) / draw_count) +
              rounding * (2 + rounding));
  }
}

void draws_have_the_stated_entropy(const Model& model, RandomStream& stream) {
  // The points go straight to the density, as in an estimate, so none is rounded onto an edge.
  detail::PointBuffer buffer(model.dimension());
  std::vector<double> log_densities(draw_count);
  detail::for_each_piece(draw_count, buffer.capacity(), [&](Index start, Index n) {
    Points points = buffer.first(n);
    model.draw(stream, points);
    model.log_density(points, std::span(log_densities).subspan(start, n));
  });
  REQUIRE(std::all_of(log_densities.begin(), log_densities.end(),
                      [](double value) { return std::isfinite(value); }));

  // A discrete entropy may owe much to outcomes that are too rare to be drawn.
  bool reachable = true;
  for (Index coordinate = 0; coordinate < model.dimension(); ++coordinate) {
    const std::optional<Moments> moments = model.moments_of(coordinate);
    reachable &= model.space(coordinate) != Space::discrete || (moments && is_tame(*moments));
  }
  if (const std::optional<double> entropy = model.known_entropy(); entropy && reachable) {
    for (double& value : log_densities) {
      value += *entropy;
    }
    check_mean_is_zero(log_densities, 1e-9 * (1 + std::abs(*entropy)));
  }
}

void points_do_not_disturb_their_batch(const Model& model, RandomStream& stream) {
  const Index size = model.dimension();
  const std::vector<double> specials{infinity, -infinity, 0, 1, -1, 1e308, -1e308, 5e-324};
  constexpr Index count = 37;
  std::vector<double> points = model.rvs(count, stream);
  for (Index k = 0; k < std::ssize(specials); ++k) {
    points[3 * k * size + k % size] = specials[k];
  }
  const std::vector<double> together = model.log_pdf(points);
  CHECK(together[0] == -infinity);
  CHECK(together[3] == -infinity);
  for (Index k = 0; k < count; ++k) {
    CAPTURE(k);
    const double alone = model.log_pdf(std::span<const double>(points).subspan(k * size, size))[0];
    CHECK((alone == together[k] || std::abs(alone - together[k]) <= 1e-12 * (1 + std::abs(alone))));
  }
}

}  // namespace relent::test
