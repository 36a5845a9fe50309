#pragma once

#include <doctest/doctest.h>

#include <stdexcept>
#include <string>

namespace relent::test {

/// Compares equal to numbers within a relative `tolerance` of `value`.
inline doctest::Approx near(double value, double tolerance) {
  return doctest::Approx(value).epsilon(tolerance).scale(0);
}

/// The message of the std::invalid_argument that `action` throws, or "accepted".
template <class Action>
std::string refusal_of(const Action& action) {
  try {
    action();
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace relent::test

#define CHECK_REFUSES(expression, text)                                             \
  CHECK(relent::test::refusal_of([&] { static_cast<void>(expression); }).c_str() == \
        doctest::Contains(text))
