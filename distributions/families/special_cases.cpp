// Families that are others with some parameters fixed, reflected or written another way.
#include "distributions/families/count_family.hpp"
#include "distributions/families/prelude.hpp"
#include "distributions/model/forwarding.hpp"
#include "relent/composite.hpp"
#include "relent/discrete.hpp"

namespace relent {
namespace detail::inline families {
namespace {

/// `make(loc, scale)` under the name of a family that has no shapes.
template <class Make>
SharedModel special_case(const Family& family, double loc, double scale, const Make& make) {
  const LocScale checked(family.name, loc, scale);
  return renamed(family, {loc, scale}, make(checked.origin(), checked.scale()));
}

/// The survival function is (1 + c z)^(-1 / c).
AnyDistribution standard_generalized_pareto(double c) {
  // Nearer to 0, no probability that a double can hold differs from the exponential's.
  if (std::abs(require_finite("generalized_pareto", "c", c)) < 1e-30) {
    return Exponential();
  }
  return c > 0 ? AnyDistribution(Pareto(1 / c, -1 / c, 1 / c)) : Beta(1, -1 / c, 0, -1 / c);
}

}  // namespace

SharedModel shifted_and_scaled(const Family& family, Arguments arguments,
                               const AnyDistribution& standard) {
  const LocScale map(family.name, arguments.end()[-2].number(), arguments.back().number());
  const bool is_standard = map.origin() == 0 && map.scale() == 1;
  return renamed(family, std::move(arguments),
                 is_standard ? standard : Affine(standard, map.origin(), map.scale()));
}

const Family& generalized_pareto_family() {
  static const Family family =
      loc_scale_family<GeneralizedPareto>({"generalized_pareto", "genpareto"}, "c");
  return family;
}

const Family& gumbel_l_family() {
  static const Family family = loc_scale_family<GumbelL>({"gumbel_l"});
  return family;
}

const Family& gumbel_r_family() {
  static const Family family = loc_scale_family<GumbelR>({"gumbel_r"});
  return family;
}

const Family& half_normal_family() {
  static const Family family = loc_scale_family<HalfNormal>({"half_normal", "halfnorm"});
  return family;
}

const Family& bernoulli_family() {
  static const Family family{.name = "bernoulli",
                             .parameters = {{"p"}, {"loc", 0}},
                             .make = make_from_numbers<Bernoulli, 2>};
  return family;
}

const Family& geometric_family() {
  static const Family family{.name = "geometric",
                             .aliases = {"geom"},
                             .parameters = {{"p"}, {"loc", 0}},
                             .make = make_from_numbers<Geometric, 2>};
  return family;
}

}  // namespace detail::inline families

GeneralizedPareto::GeneralizedPareto(double c, double loc, double scale)
    : Handle(detail::shifted_and_scaled(detail::generalized_pareto_family(), {c, loc, scale},
                                        detail::standard_generalized_pareto(c))) {}

GumbelL::GumbelL(double loc, double scale)
    : Handle(
          detail::special_case(detail::gumbel_l_family(), loc, scale, [](double mode, double unit) {
            return Affine(GeneralizedExtreme(0, -mode, unit), 0, -1);
          })) {}

GumbelR::GumbelR(double loc, double scale)
    : Handle(detail::special_case(
          detail::gumbel_r_family(), loc, scale,
          [](double mode, double unit) { return GeneralizedExtreme(0, mode, unit); })) {}

HalfNormal::HalfNormal(double loc, double scale)
    : Handle(detail::special_case(detail::half_normal_family(), loc, scale,
                                  [](double edge, double unit) {
                                    return TruncatedNormal(0, detail::infinity, edge, unit);
                                  })) {}

Bernoulli::Bernoulli(double p, double loc)
    : Handle(detail::renamed(
          detail::bernoulli_family(), {p, loc},
          Binomial(1, detail::require_probability("bernoulli", "p", p),
                   detail::require_whole("bernoulli", "loc", loc, -detail::largest_whole)))) {}

Geometric::Geometric(double p, double loc)
    : Handle(detail::renamed(
          detail::geometric_family(), {p, loc},
          NegativeBinomial(
              1, detail::require_chance_of_success("geometric", p),
              detail::require_whole("geometric", "loc", loc, -detail::largest_whole) + 1))) {}

}  // namespace relent
