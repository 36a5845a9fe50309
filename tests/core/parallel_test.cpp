#include "core/parallel.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <vector>

namespace relent::detail {

TEST_CASE("each index is visited once") {
  for (const Index threads : {1, 2, 7}) {
    std::vector<int> visits(1000);
    parallel_for(1000, threads, [&](Index i) { ++visits[i]; });
    CHECK(std::count(visits.begin(), visits.end(), 1) == 1000);
  }
}

TEST_CASE("the exception of the lowest index reaches the caller") {
  const auto body = [](Index i) {
    if (i >= 13) {
      throw std::runtime_error(std::to_string(i));
    }
  };
  for (const Index threads : {1, 2, 7}) {
    CHECK_THROWS_WITH_AS(parallel_for(1000, threads, body), "13", std::runtime_error);
  }
}

TEST_CASE("inside a parallel region the work stays on its thread") {
  std::vector<Index> counts(2);
  parallel_for(2, 2, [&](Index i) { counts[i] = thread_count(4); });
  CHECK(counts == std::vector<Index>{1, 1});
  CHECK(thread_count(4) == 4);
}

}  // namespace relent::detail
