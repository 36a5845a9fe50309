#include "divergence/finiteness/supports.hpp"

#include <algorithm>
#include <string>

#include "core/checks.hpp"
#include "core/text.hpp"
#include "divergence/finiteness/joint_supports.hpp"

namespace relent::detail::inline finiteness {
namespace {

std::string name_of(Space space) {
  return space == Space::continuous ? "continuous"
         : space == Space::discrete ? "discrete"
                                    : "on a simplex";
}

/// The first part of `inner` that `outer` leaves out.
std::optional<Interval> first_uncovered(const SupportSet& inner, const SupportSet& outer,
                                        Space space) {
  const double step = space == Space::discrete ? 1 : 0;
  auto cover = outer.begin();
  for (const Interval& part : inner) {
    for (double from = part.lower;;) {
      cover = std::find_if(cover, outer.end(), [&](const Interval& c) { return c.upper >= from; });
      if (cover == outer.end()) {
        return Interval{from, part.upper};
      }
      if (cover->lower > from) {
        return Interval{from, std::min(part.upper, cover->lower - step)};
      }
      if (cover->upper >= part.upper) {
        break;
      }
      from = cover->upper + step;
      ++cover;
    }
  }
  return std::nullopt;
}

bool overlap(const SupportSet& a, const SupportSet& b, Space space) {
  for (auto i = a.begin(), j = b.begin(); i != a.end() && j != b.end();) {
    const double lower = std::max(i->lower, j->lower);
    const double upper = std::min(i->upper, j->upper);
    if (lower < upper || (lower == upper && space == Space::discrete)) {
      return true;
    }
    ++(i->upper < j->upper ? i : j);
  }
  return false;
}

void require_space_of_p(const Model& p, const Model& other, const std::string& name) {
  const Index dimension = p.dimension();
  if (dimension != other.dimension()) {
    refuse("p and " + name + " must have the same dimension, but p has " +
           std::to_string(dimension) + " and " + name + " has " +
           std::to_string(other.dimension()));
  }
  Index i = 0;
  while (i < dimension && p.space_of(i) == other.space_of(i)) {
    ++i;
  }
  if (i < dimension) {
    refuse("p and " + name + " must be on the same kind of space, but " +
           (dimension > 1 ? "in coordinate " + std::to_string(i) + " " : "") + "p is " +
           name_of(p.space_of(i)) + " and " + name + " is " + name_of(other.space_of(i)));
  }
}

/// Where `own` is known to have mass and `other` none: "from 0 to 1 in coordinate 2".
std::optional<std::string> place_outside(const Model& own, const Model& other) {
  const Index dimension = own.dimension();
  for (Index i = 0; i < dimension; ++i) {
    const std::optional<SupportSet> inner = own.support_set(i);
    const std::optional<SupportSet> outer = other.support_set(i);
    if (!inner || !outer) {
      continue;
    }
    if (const auto gap = first_uncovered(*inner, *outer, own.space_of(i))) {
      const std::string place = gap->lower == gap->upper ? "at " + format_number(gap->lower)
                                                         : "from " + format_number(gap->lower) +
                                                               " to " + format_number(gap->upper);
      return place + (dimension > 1 ? " in coordinate " + std::to_string(i) : "");
    }
  }
  return std::nullopt;
}

}  // namespace

void require_same_space(const Pair& pair) { require_space_of_p(pair.p, pair.q, "q"); }

void require_proposal(const Formula& formula, const Pair& pair, const Model& proposal) {
  require_space_of_p(pair.p, proposal, "the proposal");
  for (const Source source : sources) {
    if (const auto place =
            formula.draws_from(source) ? place_outside(pair[source], proposal) : std::nullopt) {
      refuse("the proposal must cover " + name_of(source) + " for " + formula.name() +
             ", but it has no mass " + *place);
    }
  }
}

std::optional<Warning> mass_outside(const Pair& pair, Source source) {
  const std::optional<std::string> place = place_outside(pair[source], pair[opposite(source)]);
  if (!place) {
    return has_mass_outside_components(pair[source], pair[opposite(source)])
               ? std::optional(mass_somewhere_outside(source))
               : std::nullopt;
  }
  return Warning{"support_mismatch", "The value is inf because " + name_of(source) + " has mass " +
                                         *place + ", where " + name_of(opposite(source)) +
                                         " has none."};
}

Warning mass_somewhere_outside(Source source) {
  return {"support_mismatch", "The value is inf because " + name_of(source) + " has mass where " +
                                  name_of(opposite(source)) + " has none."};
}

bool are_disjoint(const Pair& pair) {
  for (Index i = 0; i < pair.p.dimension(); ++i) {
    const std::optional<SupportSet> of_p = pair.p.support_set(i);
    const std::optional<SupportSet> of_q = pair.q.support_set(i);
    if (of_p && of_q && !overlap(*of_p, *of_q, pair.p.space_of(i))) {
      return true;
    }
  }
  return are_components_disjoint(pair.p, pair.q);
}

bool are_the_same(const Pair& pair) {
  return &pair.p.as_given() == &pair.q.as_given() || are_identical(pair.p, pair.q);
}

}  // namespace relent::detail::inline finiteness
