#include "math/maximise.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <vector>

#include "math/constants.hpp"
#include "math/scalar.hpp"
#include "support/checks.hpp"

namespace relent::test {
namespace {

using detail::infinity;
using detail::maximise;
using detail::square;
using End = detail::MaximiseResult::End;
using Vector = std::vector<double>;

TEST_CASE("the top of a curved ridge, and of a very narrow one, is found to 9 digits") {
  const auto curved = [](const Vector& x) {
    return -square(1 - x[0]) - 100 * square(x[1] - square(x[0]));
  };
  const auto narrow = [](const Vector& x) {
    return -1e8 * square(x[0] - x[1]) - std::cosh(x[0] + x[1] - 2);
  };
  for (const detail::MaximiseResult& top :
       {maximise(curved, {-1.2, 1}), maximise(narrow, {-3, 4})}) {
    CHECK(top.end == End::maximum);
    CHECK(top.at[0] == near(1, 1e-9));
    CHECK(top.at[1] == near(1, 1e-9));
  }
}

TEST_CASE("a limit, a pole and a wall are not taken for maxima") {
  const detail::MaximiseResult limit =
      maximise([](const Vector& x) { return -std::exp(x[0]); }, {0});
  CHECK(limit.end == End::plateau);
  CHECK(limit.heading[0] < 0);
  const auto rising_to = [](double beyond) {
    return [=](const Vector& x) { return x[0] < 1 ? 0.7 + std::sin(x[0]) / 100 : beyond; };
  };
  CHECK(maximise(rising_to(infinity), {0}).end == End::unbounded);
  CHECK(maximise(rising_to(-infinity), {0}).end == End::stalled);
}

}  // namespace
}  // namespace relent::test
