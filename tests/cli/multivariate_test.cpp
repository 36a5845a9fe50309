#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "cli/json_of.hpp"
#include "support/checks.hpp"

namespace relent::test {
namespace {

const std::string correlated = "multivariate_normal([0, 1], [[1, 0.5], [0.5, 1]])";
const std::string spherical = "multivariate_normal([0, 1])";
const std::string flat = "dirichlet([1, 1, 1])";

void check_sampled(const Words& arguments, double expected) {
  Words sampled = arguments;
  sampled.insert(sampled.end(), {"--method", "mc", "--samples", "20000", "--seed", "1"});
  const nlohmann::json result = json_of(sampled);
  const double error = result["std_error"];
  CHECK(error < 0.1 * expected);
  CHECK(std::abs(result["value"].get<double>() - expected) <= 6 * error + 1e-15);
}

TEST_CASE("kl and js take multivariate specs") {
  const double kl = -0.5 * std::log(0.75);
  CHECK(json_of({"kl", correlated, spherical})["value"].get<double>() == near(kl, 1e-14));
  check_sampled({"kl", correlated, spherical}, kl);
  check_sampled({"kl", flat, "dirichlet([2, 1, 1])"}, 1.5 - std::log(3));
  check_sampled({"js", spherical, "multivariate_normal([100, 1])"}, std::log(2));
  check_refused({"kl", spherical, "multivariate_normal([0, 0, 0])"}, "same dimension");
  check_refused({"kl", flat, "multivariate_normal([0, 0, 0])"}, "simplex");
}

TEST_CASE("eval takes multivariate points") {
  CHECK(numbers_in(output_of({"eval", correlated, "cdf", "[0, 1]"})).at(0) == near(1.0 / 3, 2e-5));
  const std::vector<double> densities =
      numbers_in(output_of({"eval", flat, "pdf", "[0.2, 0.3, 0.5]", "[0.2, 0.3, 0.6]"}));
  CHECK(densities.at(0) == near(2, 1e-14));
  CHECK(densities.at(1) == 0);
  check_refused({"eval", flat, "pdf", "[0.5, 0.5]"}, "3");
}

TEST_CASE("describe gives each coordinate's moments") {
  CHECK(json_of({"describe", correlated})["mean"] == nlohmann::json{0, 1});
  CHECK(contains(output_of({"describe", flat}), "[[0, 1], [0, 1], [0, 1]]"));
}

TEST_CASE("sample writes a header, and a multivariate point on each line") {
  const std::string text = output_of({"sample", flat, "--samples", "5", "--seed", "1"});
  CHECK(std::count(text.begin(), text.end(), '\n') == 6);
  CHECK(std::count(text.begin(), text.end(), ',') == 12);
}

}  // namespace
}  // namespace relent::test
