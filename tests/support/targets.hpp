#pragma once

#include <doctest/doctest.h>
#include <hwy/targets.h>

#include <cstdint>
#include <string>

namespace relent::test {

/// Calls `body()` once for each instruction set that both the build and this processor have, with
/// every vector kernel dispatched to it. A failed check names the set.
template <class Body>
void for_each_target(const Body& body) {
  struct Restorer {
    ~Restorer() { hwy::SetSupportedTargetsForTest(0); }
  };
  const Restorer restorer;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    INFO("target: ", std::string(hwy::TargetName(target)));
    hwy::SetSupportedTargetsForTest(target);
    body();
  }
}

}  // namespace relent::test
