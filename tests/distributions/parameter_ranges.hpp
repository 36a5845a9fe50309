#pragma once

#include <vector>

#include "distributions/model/family.hpp"
#include "relent/random.hpp"

namespace relent::test {

/// Valid arguments of a family: first a tame set, then the corners of its ranges, and random sets
/// over many orders of magnitude. Throws for a family that parameter_ranges.cpp does not list.
std::vector<detail::Arguments> valid_arguments(const detail::Family& family, RandomStream& stream);

/// Values that the parameter at `position` must refuse, NaN among them.
std::vector<double> invalid_values(const detail::Family& family, std::size_t position);

/// Adds loc and scale to each set of shapes: tame ones to the first, and then ever more extreme.
std::vector<detail::Arguments> with_placements(const std::vector<detail::Arguments>& shapes,
                                               RandomStream& stream);

double log_uniform(double least, double most, RandomStream& stream);

/// Probabilities that sum to 1, in proportion to log-uniform draws from `least` to 1.
std::vector<double> random_probabilities(Index count, double least, RandomStream& stream);

// The valid arguments of the families that have their own generator, each beside its family's
// tests.
std::vector<detail::Arguments> binomial_arguments(RandomStream& stream);
std::vector<detail::Arguments> categorical_arguments(RandomStream& stream);
std::vector<detail::Arguments> multinomial_arguments(RandomStream& stream);
std::vector<detail::Arguments> joint_copula_arguments(RandomStream& stream);
std::vector<detail::Arguments> multivariate_normal_arguments(RandomStream& stream);
std::vector<detail::Arguments> dirichlet_arguments(RandomStream& stream);
std::vector<detail::Arguments> poisson_arguments(RandomStream& stream);
std::vector<detail::Arguments> joint_independent_arguments(RandomStream& stream);
std::vector<detail::Arguments> mixture_arguments(RandomStream& stream);
std::vector<detail::Arguments> generalized_extreme_arguments(RandomStream& stream);
std::vector<detail::Arguments> truncated_normal_arguments(RandomStream& stream);
std::vector<detail::Arguments> affine_arguments(RandomStream& stream);
std::vector<detail::Arguments> bernoulli_arguments(RandomStream& stream);
std::vector<detail::Arguments> generalized_pareto_arguments(RandomStream& stream);
std::vector<detail::Arguments> geometric_arguments(RandomStream& stream);
std::vector<detail::Arguments> log_uniform_arguments(RandomStream& stream);
std::vector<detail::Arguments> multivariate_t_arguments(RandomStream& stream);
std::vector<detail::Arguments> negative_binomial_arguments(RandomStream& stream);
std::vector<detail::Arguments> skew_normal_arguments(RandomStream& stream);
std::vector<detail::Arguments> triangular_arguments(RandomStream& stream);
std::vector<detail::Arguments> truncated_arguments(RandomStream& stream);

}  // namespace relent::test
