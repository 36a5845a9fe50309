#pragma once

#include <doctest/doctest.h>

namespace relent::test {

/// Equal to anything within a relative tolerance of `value`, however small that is.
inline doctest::Approx relatively(double value, double tolerance) {
  return doctest::Approx(value).epsilon(tolerance).scale(0);
}

}  // namespace relent::test
