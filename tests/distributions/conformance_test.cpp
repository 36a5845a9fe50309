// Holds every listed family to the laws of laws.hpp, on every instruction set.
#include <doctest/doctest.h>

#include <cstdint>
#include <stdexcept>
#include <string>

#include "core/text.hpp"
#include "distributions/laws.hpp"
#include "distributions/model/model.hpp"
#include "distributions/parameter_ranges.hpp"
#include "spec/bind_family.hpp"
#include "support/targets.hpp"

namespace relent::test {
namespace {

using detail::Arguments;
using detail::Family;

using Law = void (*)(const detail::Model&, RandomStream&);

/// The kinds of model that a law may be for.
using Kind = bool (*)(const detail::Model&);

bool any_model(const detail::Model& /*model*/) { return true; }

bool univariate(const detail::Model& model) {
  return model.dimension() == 1 && model.has_tail_probability() && model.has_tail_quantile();
}

bool continuous(const detail::Model& model) {
  return univariate(model) && model.space() == Space::continuous;
}

bool multivariate(const detail::Model& model) { return model.dimension() > 1; }

bool discrete(const detail::Model& model) {
  return univariate(model) && model.space() == Space::discrete;
}

bool of_counts(const detail::Model& model) {
  return discrete(model) || model.spec().starts_with("multinomial");
}

/// Applies a law to the members of each family that are of a kind. Every target meets other
/// members.
void enforce(Law law, Kind is_of_kind) {
  std::uint64_t seed = 0;
  for_each_target([&] {
    ++seed;
    for (const Family* family : detail::all_families()) {
      // A stream to each family, so that listing a new one changes no other's members.
      RandomStream stream(seed);
      for (const char letter : family->name) {
        stream = stream.child(letter);
      }
      for (const Arguments& arguments : valid_arguments(*family, stream)) {
        const AnyDistribution member = family->make(arguments);
        if (is_of_kind(detail::Access::model(member))) {
          INFO(member.spec());
          law(detail::Access::model(member), stream);
        }
      }
    }
  });
}

TEST_CASE("draws follow the cdf") { enforce(draws_follow_the_cdf, univariate); }
TEST_CASE("the two tails add to 1") { enforce(tails_add_to_one, univariate); }
TEST_CASE("nothing lies outside the support") {
  enforce(nothing_lies_outside_the_support, univariate);
}
TEST_CASE("special points give no NaN") { enforce(special_points_give_no_nan, univariate); }
TEST_CASE("batches agree with single points") {
  enforce(batches_agree_with_single_points, univariate);
}
TEST_CASE("the decay is complete") { enforce(the_decay_holds_every_unbounded_term, univariate); }
TEST_CASE("a spec parses back to the same bits") { enforce(the_spec_parses_back, any_model); }

TEST_CASE("quantiles invert the tails") { enforce(quantiles_invert_the_tails, continuous); }

TEST_CASE("the density integrates to the tails") {
  enforce(the_density_integrates_to_the_tails, continuous);
}

TEST_CASE("the slope integrates to the log density") {
  enforce(the_slope_integrates_to_the_log_density, continuous);
}

TEST_CASE("moments and entropy are expectations") {
  enforce(moments_and_entropy_are_expectations, continuous);
}

TEST_CASE("multivariate draws have the stated moments") {
  enforce(draws_have_the_stated_moments, multivariate);
}

TEST_CASE("multivariate draws have the stated entropy") {
  enforce(draws_have_the_stated_entropy, multivariate);
}

TEST_CASE("multivariate points do not disturb their batch") {
  enforce(points_do_not_disturb_their_batch, multivariate);
}

TEST_CASE("masses sum to the tails") { enforce(masses_sum_to_the_tails, discrete); }
TEST_CASE("a discrete quantile is the least point that reaches its probability") {
  enforce(quantiles_are_the_least_points_that_reach, discrete);
}
TEST_CASE("a fit of counts recovers the parameters") {
  enforce(a_fit_recovers_the_parameters, of_counts);
}

bool of_continuous_family(const detail::Model& model) {
  return model.is_built_in() && model.family().parameters.back().name == "scale";
}

TEST_CASE("a fit recovers the member") { enforce(a_fit_recovers_the_member, of_continuous_family); }

std::string refusal(const Family& family, const Arguments& arguments) {
  try {
    return "no refusal of " + family.make(arguments).spec();
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
}

TEST_CASE("a bad parameter is refused with its name and value") {
  RandomStream stream(1);
  for (const Family* family : detail::all_families()) {
    const Arguments valid = valid_arguments(*family, stream).front();
    REQUIRE(valid.size() == family->parameters.size());
    for (std::size_t position = 0; position < valid.size(); ++position) {
      const std::string subject =
          std::string(family->name) + ": " + std::string(family->parameters[position].name) + " ";
      for (const double value : invalid_values(*family, position)) {
        Arguments arguments = valid;
        arguments[position] = value;
        const std::string message = refusal(*family, arguments);
        CAPTURE(message);
        CHECK(message.starts_with(subject));
        CHECK(message.ends_with(" " + detail::format_number(value)));
      }
    }
  }
}

TEST_CASE("a family without parameter ranges cannot pass") {
  RandomStream stream(1);
  CHECK_THROWS_AS(valid_arguments({.name = "unlisted"}, stream), std::logic_error);
}

}  // namespace
}  // namespace relent::test
