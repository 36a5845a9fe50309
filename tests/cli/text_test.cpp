#include <doctest/doctest.h>

#include <cmath>

#include "program.hpp"
#include "relent/relent.hpp"

namespace relent::test {
namespace {

TEST_CASE("an estimate prints as the library prints it") {
  std::ostringstream wanted;
  wanted << kl_divergence(Laplace(), Cauchy(), {.n_samples = 5000, .seed = 4}) << '\n';
  CHECK(output_of({"kl", "laplace", "cauchy", "--samples", "5_000", "--seed", "4"}) ==
        wanted.str());
}

TEST_CASE("quadrature shows ten digits or more, and they are right") {
  // KL(normal, laplace) = log 2 + sqrt(2 / pi) - log(2 pi e) / 2.
  const double truth = 0.07209320815813792;
  std::istringstream text(output_of({"kl", "normal", "laplace", "--method", "quadrature"}));
  std::string value;
  text >> value;
  const auto decimals = static_cast<double>(value.size() - 2);
  CHECK(decimals >= 11);
  // The last two digits are those of the error.
  CHECK(std::abs(std::stod(value) - truth) < std::pow(10, 2 - decimals));
}

TEST_CASE("eval prints a value per line in digits that round-trip") {
  const Logistic logistic(0.1, 3);
  const auto eval = [&](const std::string& function) {
    return numbers_in(output_of({"eval", logistic.spec(), function, "0.3", "1e-3"}));
  };
  const std::vector x{0.3, 1e-3};
  CHECK(eval("log_pdf") == logistic.log_pdf(x));
  CHECK(eval("pdf") == logistic.pdf(x));
  CHECK(eval("log_pmf") == logistic.log_pmf(x));
  CHECK(eval("pmf") == logistic.pmf(x));
  CHECK(eval("cdf") == logistic.cdf(x));
  CHECK(eval("icdf") == logistic.icdf(x));
}

TEST_CASE("eval takes negative numbers and lists in order") {
  CHECK(output_of({"eval", "uniform(-2, 4)", "cdf", "-1.5", "-inf", "[1]", "-.5", "--", "-1e0",
                   "inf"}) == "0.125\n0\n0.75\n0.375\n0.25\n1\n");
  CHECK(output_of({"eval", "normal", "icdf", "0", "1"}) == "-inf\ninf\n");
}

TEST_CASE("a whole number has no exponent") {
  CHECK(output_of({"eval", "uniform(1e6, 1e12)", "icdf", "0"}) == "1000000\n");
  CHECK(output_of({"eval", "uniform(1e300, 1e300)", "icdf", "0"}) == "1e+300\n");
}

TEST_CASE("eval prints nothing if any point is bad") {
  check_refused({"eval", "normal", "pdf"}, "X is missing");
  check_refused({"eval", "normal", "pdf", "0", "x"}, "X 'x': the value must be a number");
  check_refused({"eval", "normal", "pdf", "0", "nan"}, "X 'nan': the value must be a number");
  check_refused({"eval", "normal", "pdf", "[1,2]"},
                "X '[1,2]': the point must have dimension 1, but it has 2");
  check_refused({"eval", "normal", "icdf", "0.5", "1.5"}, "1.5");
  check_refused({"eval", "normal", "pdf", "0", "--json"}, "unknown option '--json'");
  check_refused({"eval", "[normal]", "pdf", "0"}, "SPEC: a spec must be a distribution");
}

TEST_CASE("describe") {
  CHECK(output_of({"describe", "expon(2)"}) ==
        "spec             exponential(loc=2, scale=1)\n"
        "support          [2, inf]\n"
        "mean             3\n"
        "variance         1\n"
        "skewness         2\n"
        "excess_kurtosis  6\n"
        "entropy          1\n");
  const std::string listing = output_of({"describe"});
  for (const FamilyDescription& family : families()) {
    CHECK(contains(listing, family.signature));
  }
  CHECK(contains(listing, "also lognorm"));
}

}  // namespace
}  // namespace relent::test
