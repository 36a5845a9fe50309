#pragma once

#include "distributions/model/model.hpp"
#include "relent/random.hpp"

// What must hold of every distribution of a kind. A law sees only a model, so it serves for one
// that is built from others as well as for a family's member. Each reports through doctest.
namespace relent::test {

// Of every distribution: univariate_laws.cpp.

void the_spec_parses_back(const detail::Model& model, RandomStream& stream);

// Of every univariate distribution: univariate_laws.cpp.

void draws_follow_the_cdf(const detail::Model& model, RandomStream& stream);
void tails_add_to_one(const detail::Model& model, RandomStream& stream);
void nothing_lies_outside_the_support(const detail::Model& model, RandomStream& stream);
void special_points_give_no_nan(const detail::Model& model, RandomStream& stream);
void batches_agree_with_single_points(const detail::Model& model, RandomStream& stream);

// Of every multivariate one: multivariate_laws.cpp.

void draws_have_the_stated_moments(const detail::Model& model, RandomStream& stream);
void draws_have_the_stated_entropy(const detail::Model& model, RandomStream& stream);
void points_do_not_disturb_their_batch(const detail::Model& model, RandomStream& stream);

// Of every discrete one: discrete_laws.cpp. The last is for any dimension.

void masses_sum_to_the_tails(const detail::Model& model, RandomStream& stream);
void quantiles_are_the_least_points_that_reach(const detail::Model& model, RandomStream& stream);
void a_fit_recovers_the_parameters(const detail::Model& model, RandomStream& stream);

// Of every univariate family: tail_expansion_laws.cpp.

void the_decay_holds_every_unbounded_term(const detail::Model& model, RandomStream& stream);
/// Whether the log density less these terms shows no growth towards an end of the support.
bool leaves_a_bounded_remainder(const detail::Model& model, detail::Tail end,
                                const detail::TailExpansion& decay);

// Of every continuous one: continuous_laws.cpp.

void quantiles_invert_the_tails(const detail::Model& model, RandomStream& stream);
void the_density_integrates_to_the_tails(const detail::Model& model, RandomStream& stream);
void the_slope_integrates_to_the_log_density(const detail::Model& model, RandomStream& stream);
void moments_and_entropy_are_expectations(const detail::Model& model, RandomStream& stream);

// Of every member of a continuous family: fit_laws.cpp.

void a_fit_recovers_the_member(const detail::Model& model, RandomStream& stream);

}  // namespace relent::test
