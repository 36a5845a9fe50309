#include "divergence/finiteness/joint_supports.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "distributions/composite/composite.hpp"
#include "distributions/families/families.hpp"
#include "divergence/finiteness/curved_edge.hpp"
#include "math/constants.hpp"

namespace relent::detail::inline finiteness {
namespace {

/// Whether a component has mass all over its box, but for a hole or a fixed sum.
bool fills_its_box(const Model& model) {
  for (Index c = 0; c < model.dimension(); ++c) {
    if (!model.support_set(c)) {
      return false;
    }
  }
  const auto factors = model.independent_factors();
  if (!factors.empty()) {
    return std::ranges::all_of(factors, [](const IndependentFactor& factor) {
      return factor.model->is_product() || factor.model->is_of(multivariate_normal_family()) ||
             factor.model->is_of(multivariate_t_family()) ||
             (copula_of(*factor.model) != nullptr && !has_hole(*factor.model));
    });
  }
  return model.is_built_in() && model.space_of(0) != Space::simplex;
}

/// A component's support. A count k stands for the interval from k to k + 1.
struct Box {
  const Model* model;
  std::vector<SupportSet> sides{};
  std::optional<double> total{};  ///< The sum of the coordinates, if it is fixed.

  explicit Box(const Model* component) : model(component) {
    for (Index c = 0; c < model->dimension(); ++c) {
      sides.push_back(model->support_set(c).value_or(SupportSet{{-infinity, infinity}}));
      for (Interval& part : sides.back()) {
        part.upper += model->space_of(c) == Space::discrete ? 1 : 0;
      }
    }
    if (model->is_of(multinomial_family())) {
      total = model->argument(0).number();
    }
  }

  [[nodiscard]] bool spans(Index coordinate, Interval interval) const {
    const SupportSet& side = sides[coordinate];
    const auto part = std::ranges::lower_bound(side, interval.upper, {}, &Interval::upper);
    return part != side.end() && part->lower <= interval.lower;
  }

  [[nodiscard]] bool contains(const Box& inner) const {
    for (Index c = 0; c < std::ssize(sides); ++c) {
      if (!std::ranges::all_of(inner.sides[c], [&](Interval part) { return spans(c, part); })) {
        return false;
      }
    }
    return !has_hole(*model) && (!total || total == inner.total);
  }

  [[nodiscard]] bool excludes(const PlanePoint& point) const {
    return !spans(0, {point[0].x(), point[0].x()}) || !spans(1, {point[1].x(), point[1].x()}) ||
           (has_hole(*model) && side_of_edge(*model, point) == EdgeSide::hole);
  }
};

std::vector<Box> boxes_of(const std::vector<const Model*>& components) {
  return {components.begin(), components.end()};
}

/// A box that no face of another box cuts.
struct Cell {
  std::vector<const Box*> holders{};  ///< The boxes that it lies in.
  Interval sums{0, 0};                ///< The range of the sum of its counts.
  std::array<Interval, 2> plane{};    ///< Its first two sides.

  [[nodiscard]] PlanePoint corner(double Interval::*end) const {
    return {exactly(plane[0].*end), exactly(plane[1].*end)};
  }
};

/// One side of `own`, cut at the faces of the others.
std::vector<Interval> cut_side(const Box& own, Index coordinate,
                               const std::vector<const Box*>& others) {
  std::vector<double> cuts;
  const auto add_faces = [&](const Box* box) {
    for (const Interval& part : box->sides[coordinate]) {
      cuts.insert(cuts.end(), {part.lower, part.upper});
    }
  };
  add_faces(&own);
  std::ranges::for_each(others, add_faces);
  std::ranges::sort(cuts);
  std::vector<Interval> pieces;
  for (std::size_t k = 1; k < cuts.size(); ++k) {
    if (cuts[k - 1] < cuts[k] && own.spans(coordinate, {cuts[k - 1], cuts[k]})) {
      pieces.push_back({cuts[k - 1], cuts[k]});
    }
  }
  return pieces;
}

/// Cuts a box into cells, a coordinate at a time. Cells that nothing tells apart are kept once.
class CellCutter {
 public:
  explicit CellCutter(const std::vector<Box>& others) {
    for (const Box& box : others) {
      whole_.holders.push_back(&box);
      has_holes_ = has_holes_ || has_hole(*box.model);
    }
  }

  /// The coordinate `uncut` is left whole. Returns no cells once the work has grown too large.
  std::vector<Cell> cut(const Box& own, Index uncut = -1) {
    const bool place_matters = has_holes_ || has_hole(*own.model);
    std::vector<Cell> cells{whole_};
    for (Index c = 0; c < std::ssize(own.sides); ++c) {
      if (c == uncut) {
        continue;
      }
      std::vector<Cell> finer;
      for (const Cell& cell : cells) {
        for (const Interval& side : cut_side(own, c, cell.holders)) {
          if ((work_left_ -= std::ssize(cell.holders) + std::ssize(finer)) < 0) {
            return {};
          }
          Cell part = cell;
          std::erase_if(part.holders, [&](const Box* box) { return !box->spans(c, side); });
          if (own.total) {
            part.sums = {part.sums.lower + side.lower,
                         std::min(part.sums.upper + (side.upper - 1), *own.total)};
          }
          if (place_matters) {
            part.plane[c] = side;
          }
          const auto is_alike = [&](const Cell& other) {
            return other.holders == part.holders && other.sums == part.sums &&
                   other.plane == part.plane;
          };
          if (std::ranges::none_of(finer, is_alike)) {
            finer.push_back(std::move(part));
          }
        }
      }
      cells = std::move(finer);
    }
    return cells;
  }

 private:
  Cell whole_;
  bool has_holes_ = false;
  Index work_left_ = 4'000'000;
};

/// Whether `own` has mass in the cell. A hole lies towards the lower corner.
bool has_mass_in(const Box& own, const Cell& cell) {
  if (own.total) {
    return cell.sums.lower <= *own.total && *own.total <= cell.sums.upper;
  }
  return !has_hole(*own.model) ||
         side_of_edge(*own.model, cell.corner(&Interval::upper)) == EdgeSide::support;
}

/// Whether part of the mass that `own` has in a cell is in none of the cell's holders.
bool is_partly_bare(const Box& own, const Cell& cell) {
  const PlanePoint corner = cell.corner(&Interval::lower);
  const auto misses = [&](const Box* holder) {
    if (own.total && holder->total) {
      return own.total != holder->total;
    }
    return has_hole(*holder->model) && side_of_edge(*holder->model, corner) == EdgeSide::hole &&
           !(has_hole(*own.model) && side_of_edge(*own.model, corner) != EdgeSide::support);
  };
  return std::ranges::all_of(cell.holders, misses);
}

/// Whether the lowest or the highest corner of a box of counts has a sum that no other allows.
bool has_foreign_sum(const Box& own, const std::vector<Box>& others) {
  Interval sums{0, 0};
  for (const SupportSet& side : own.sides) {
    sums = {sums.lower + side.front().lower, sums.upper + (side.back().upper - 1)};
  }
  const auto is_foreign = [&](double sum) {
    return std::ranges::all_of(others,
                               [=](const Box& box) { return box.total && box.total != sum; });
  };
  return !own.total && (is_foreign(sums.lower) || is_foreign(sums.upper));
}

bool has_bare_edge(const Box& own, const std::vector<Box>& others) {
  return has_hole(*own.model) &&
         std::ranges::any_of(points_along_edge(*own.model), [&](const PlanePoint& point) {
           return std::ranges::all_of(others, [&](const Box& box) { return box.excludes(point); });
         });
}

/// Whether a pair has a support that is more than a product of the coordinates' supports.
bool has_joint_structure(const Model& p, const Model& q) {
  const auto is_plain = [](const Model& model) {
    return model.is_product() || model.is_of(multivariate_normal_family());
  };
  const auto is_whole = [](const Model& model) {
    return std::ranges::all_of(flattened_components(model), [](const Model* component) {
      return component->is_of(multivariate_normal_family());
    });
  };
  return p.dimension() > 1 && p.space_of(0) != Space::simplex && !(is_plain(p) && is_plain(q)) &&
         !is_whole(q);
}

}  // namespace

bool has_mass_outside_components(const Model& own, const Model& other) {
  if (!has_joint_structure(own, other)) {
    return false;
  }
  const std::vector<Box> others = boxes_of(flattened_components(other));
  CellCutter cutter(others);
  return std::ranges::any_of(flattened_components(own), [&](const Model* component) {
    const Box box(component);
    const auto covers = [&](const Box& outer) {
      return outer.contains(box) ||
             (has_hole(*component) && are_identical(*outer.model, *component));
    };
    if (!fills_its_box(*component) || std::ranges::any_of(others, covers)) {
      return false;
    }
    return has_foreign_sum(box, others) ||
           std::ranges::any_of(cutter.cut(box),
                               [&](const Cell& cell) {
                                 return is_partly_bare(box, cell) && has_mass_in(box, cell);
                               }) ||
           has_bare_edge(box, others);
  });
}

bool are_components_disjoint(const Model& p, const Model& q) {
  if (!has_joint_structure(p, q)) {
    return false;
  }
  const std::vector<Box> of_p = boxes_of(flattened_components(p));
  return std::ranges::all_of(flattened_components(q), [&](const Model* component) {
    const std::vector<Box> other{Box(component)};
    return std::ranges::all_of(of_p, [&](const Box& box) {
      if (box.total && other[0].total && box.total != other[0].total) {
        return true;
      }
      const std::vector<Cell> cells = CellCutter(other).cut(box);
      return !cells.empty() && std::ranges::none_of(cells, [&](const Cell& cell) {
        const auto is_in_hole = [&](const Model& model) {
          return has_hole(model) &&
                 side_of_edge(model, cell.corner(&Interval::upper)) == EdgeSide::hole;
        };
        return !cell.holders.empty() && !is_in_hole(*box.model) && !is_in_hole(*component) &&
               (!box.total || has_mass_in(box, cell));
      });
    });
  });
}

std::vector<std::vector<const Model*>> groups_along(const Model& own, Index coordinate,
                                                    const std::vector<const Model*>& components) {
  if (!fills_its_box(own)) {
    return {};
  }
  const std::vector<Box> others = boxes_of(components);
  std::vector<std::vector<const Model*>> groups;
  for (const Cell& cell : CellCutter(others).cut(Box(&own), coordinate)) {
    std::vector<const Model*> group(cell.holders.size());
    std::ranges::transform(cell.holders, group.begin(), &Box::model);
    if (!group.empty() && group.size() < others.size() && std::ranges::count(groups, group) == 0) {
      groups.push_back(std::move(group));
    }
  }
  return groups;
}

}  // namespace relent::detail::inline finiteness
