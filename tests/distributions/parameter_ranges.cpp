#include "distributions/parameter_ranges.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <stdexcept>
#include <string>
#include <string_view>

#include "math/constants.hpp"

namespace relent::test {
namespace {

using detail::Arguments;
using detail::Family;
using detail::infinity;
using detail::not_a_number;

const std::vector<double> not_finite{not_a_number, infinity, -infinity};
const std::vector<double> not_positive{not_a_number, infinity, -infinity, 0, -1.5};

/// A shape is drawn log-uniformly from `least` to `most`.
struct ShapeRange {
  double least = 0;
  double most = 0;
  double tame = 0;
  std::vector<double> invalid = not_positive;
};

/// A family whose parameters are not positive shapes followed by loc and scale.
struct OwnArguments {
  std::vector<Arguments> (*valid)(RandomStream&) = nullptr;
  /// By position. A parameter that is not a number has none, and its family's tests cover it.
  std::vector<std::vector<double>> invalid{};
};

/// A new family needs a line here or in `shape_ranges`.
const OwnArguments* own_arguments(const Family& family) {
  // clang-format off
  static const std::map<std::string_view, OwnArguments> table{
      // In alphabetical order: {"name", {name_arguments}},
      {"affine", {affine_arguments, {{}, not_finite, {not_a_number, infinity, 0}}}},
      {"bernoulli", {bernoulli_arguments, {{not_a_number, -0.1, 1.5}, {not_a_number, 0.5}}}},
      {"binomial", {binomial_arguments, {{not_a_number, -1, 2.5}, {not_a_number, -0.1, 1.5}, {not_a_number, 0.5}}}},
      {"categorical", {categorical_arguments}},
      {"dirichlet", {dirichlet_arguments}},
      {"generalized_extreme", {generalized_extreme_arguments, {not_finite, not_finite, not_positive}}},
      {"generalized_pareto", {generalized_pareto_arguments, {not_finite, not_finite, not_positive}}},
      {"geometric", {geometric_arguments, {{not_a_number, 0, 1.5}, {not_a_number, 0.5}}}},
      {"joint_copula", {joint_copula_arguments, {}}},
      {"joint_independent", {joint_independent_arguments}},
      {"log_uniform", {log_uniform_arguments, {not_positive, {not_a_number, infinity, 0.01}, not_finite, not_positive}}},
      {"mixture", {mixture_arguments}},
      {"multinomial", {multinomial_arguments, {{not_a_number, -1, 2.5}}}},
      {"multivariate_normal", {multivariate_normal_arguments, {{}, not_positive}}},
      {"multivariate_t", {multivariate_t_arguments, {{}, not_positive, {not_a_number, 0, -1}}}},
      {"negative_binomial", {negative_binomial_arguments, {not_positive, {not_a_number, 0, 1.5}, {not_a_number, 0.5}}}},
      {"poisson", {poisson_arguments, {{not_a_number, infinity, -1}, {not_a_number, infinity, 0.5}}}},
      {"skew_normal", {skew_normal_arguments, {not_finite, not_finite, not_positive}}},
      {"triangular", {triangular_arguments, {{not_a_number, -0.1, 1.5}, not_finite, not_positive}}},
      {"truncated", {truncated_arguments, {{}, {not_a_number, infinity}, {not_a_number, -infinity, 0.25}}}},
      {"truncated_normal", {truncated_normal_arguments,
                            {{not_a_number, infinity}, {not_a_number, -infinity, -5}, not_finite, not_positive}}},
  };
  // clang-format on
  const auto entry = table.find(family.name);
  return entry == table.end() ? nullptr : &entry->second;
}

/// A range for each parameter before loc and scale.
const std::vector<ShapeRange>& shape_ranges(const Family& family) {
  static const std::map<std::string_view, std::vector<ShapeRange>> table{
      {"beta", {{2e-3, 1e5, 2}, {2e-3, 1e5, 5}}},
      {"cauchy", {}},
      {"chi_square", {{2e-3, 1e6, 5}}},
      {"exponential", {}},
      {"gamma", {{1e-3, 1e6, 2.5}}},
      {"gumbel_l", {}},
      {"gumbel_r", {}},
      {"half_normal", {}},
      {"inverse_gamma", {{1e-2, 1e6, 6.5}}},
      {"inverse_gauss", {{1e-8, 1e6, 0.7}}},
      {"laplace", {}},
      {"levy", {}},
      {"logistic", {}},
      {"lognormal", {{1e-4, 30, 0.8}}},
      {"maxwell", {}},
      {"normal", {}},
      {"pareto", {{1e-2, 1e6, 4.5}}},
      {"rayleigh", {}},
      {"student_t", {{1e-2, 1e12, 6, {not_a_number, -infinity, 0, -1.5}}}},
      {"uniform", {}},
      {"weibull", {{2e-2, 1e6, 1.8}}},
  };
  const auto entry = table.find(family.name);
  if (entry == table.end()) {
    throw std::logic_error("parameter_ranges.cpp has no ranges for " + std::string(family.name));
  }
  return entry->second;
}

/// The magnitudes that a scale, and a location in units of it, are drawn from.
struct Placement {
  double least_scale;
  double most_scale;
  double least_shift;
  double most_shift;
};

constexpr std::array<Placement, 8> placements{{{0.1, 10, 0, 0},
                                               {0.1, 10, 0.01, 10},
                                               {1e-12, 1e12, 0, 0},
                                               {1e-12, 1e12, 1e-20, 100},
                                               {1e-12, 1e12, 1e5, 1e11},
                                               {1e-100, 1e100, 1, 1e5},
                                               {1e-305, 1e-280, 0, 0},
                                               {1e280, 1e300, 0.01, 1e5}}};

Arguments placed(Arguments shapes, const Placement& placement, RandomStream& stream) {
  const double scale = log_uniform(placement.least_scale, placement.most_scale, stream);
  const double shift = placement.most_shift == 0
                           ? 0
                           : log_uniform(placement.least_shift, placement.most_shift, stream);
  shapes.emplace_back(scale * (stream.uniform() < 0.5 ? -shift : shift));
  shapes.emplace_back(scale);
  return shapes;
}

}  // namespace

double log_uniform(double least, double most, RandomStream& stream) {
  return least * std::pow(most / least, stream.uniform());
}

std::vector<double> random_probabilities(Index count, double least, RandomStream& stream) {
  std::vector<double> p(count);
  std::generate(p.begin(), p.end(), [&] { return log_uniform(least, 1, stream); });
  const double sum = std::accumulate(p.begin(), p.end(), 0.0);
  for (double& each : p) {
    each /= sum;
  }
  return p;
}

std::vector<Arguments> with_placements(const std::vector<Arguments>& shapes, RandomStream& stream) {
  std::vector<Arguments> sets;
  sets.reserve(shapes.size());
  for (const Arguments& each : shapes) {
    sets.push_back(placed(each, placements[sets.size() % placements.size()], stream));
  }
  return sets;
}

std::vector<Arguments> valid_arguments(const Family& family, RandomStream& stream) {
  if (const OwnArguments* own = own_arguments(family)) {
    return own->valid(stream);
  }
  const std::vector<ShapeRange>& ranges = shape_ranges(family);
  const auto shapes = [&](const auto& choose) {
    Arguments chosen;
    for (const ShapeRange& range : ranges) {
      chosen.push_back(choose(range, chosen.size()));
    }
    return chosen;
  };
  const auto tame = [](const ShapeRange& range, std::size_t /*position*/) { return range.tame; };
  std::vector<Arguments> sets{placed(shapes(tame), placements[0], stream)};
  for (std::size_t corner = 0; corner < std::size_t{1} << ranges.size(); ++corner) {
    const auto at_corner = [=](const ShapeRange& range, std::size_t position) {
      return (corner >> position) % 2 == 0 ? range.least : range.most;
    };
    sets.push_back(placed(shapes(at_corner), placements[1], stream));
  }
  const auto at_random = [&](const ShapeRange& range, std::size_t /*position*/) {
    return log_uniform(range.least, range.most, stream);
  };
  for (const Placement& placement : placements) {
    sets.push_back(placed(shapes(at_random), placement, stream));
  }
  return sets;
}

std::vector<double> invalid_values(const Family& family, std::size_t position) {
  if (const OwnArguments* own = own_arguments(family)) {
    return position < own->invalid.size() ? own->invalid[position] : std::vector<double>{};
  }
  const std::vector<ShapeRange>& ranges = shape_ranges(family);
  if (position < ranges.size()) {
    return ranges[position].invalid;
  }
  return family.parameters[position].name == "loc" ? not_finite : not_positive;
}

}  // namespace relent::test
