#pragma once

#include <initializer_list>
#include <utility>
#include <vector>

#include "relent/types.hpp"

namespace relent::nn {

/// One size for every spatial axis, or one for each in turn. A braced list cannot pass through
/// Module::add, so there it is written `Extents{3, 5}`.
class Extents : public std::vector<Index> {
 public:
  Extents(Index all) : std::vector<Index>{all} {}
  Extents(std::initializer_list<Index> each) : std::vector<Index>(each) {}
  Extents(std::vector<Index> each) : std::vector<Index>(std::move(each)) {}
};

}  // namespace relent::nn
