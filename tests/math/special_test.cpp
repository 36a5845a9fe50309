// Right values are mpmath's, at 60 digits or more.
#include "math/special/functions.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <vector>

#include "math/special/incomplete.hpp"

namespace relent::detail {
namespace {

doctest::Approx within(double relative, double value) {
  return doctest::Approx(value).epsilon(relative).scale(0);
}

const std::vector<double> shapes{1e-200, 1e-12, 0.002, 0.7, 1, 2.5, 29, 31, 999, 1001, 1e8, 1e15};
const std::vector<double> probabilities{1e-300, 1e-30, 1e-4, 0.2, 0.49};

TEST_CASE("the gamma function's relatives keep their digits at any shape") {
  struct Row {
    double a, log_gamma, log_gamma_one_plus, stirling_error, digamma_gap;
  };
  const std::vector<Row> rows{
      {1e-300, 690.77552789821371, -5.7721566490153288e-301, 344.46882541590218, 1.0},
      {1e-09, 20.723265836369195, -5.7721566407906586e-10, 9.442694406414583, 0.99999997985394983},
      {0.3, 1.0957979948180756, -0.10817480950786047, 0.23606490074821559, 0.6895654253622591},
      {4.5, 2.4537365708424422, 3.9578139676187163, 0.018488450532673185, 0.51842911687535327},
      {9.75, 12.242204940050763, 14.519472225060518, 8.5440205058485877e-3, 0.50853806216050302},
      {10.0, 12.80182748008147, 15.104412573075515, 8.3305634333628713e-3, 0.50832503927324576},
      {1234.5, 7550.5509010778949, 7557.6693223866801, 6.7503711227730404e-5, 0.50006750370827479},
      {1e15, 3.3538776394910669e+16, 3.3538776394910703e+16, 8.3333333333333333e-17,
       0.50000000000000008}};
  for (const Row& row : rows) {
    CAPTURE(row.a);
    CHECK(log_gamma(row.a) == within(1e-14, row.log_gamma));
    CHECK(log_gamma_one_plus(row.a) == within(1e-14, row.log_gamma_one_plus));
    CHECK(stirling_error(row.a) == within(1e-12, row.stirling_error));
    CHECK(scaled_digamma_gap(row.a) == within(1e-13, row.digamma_gap));
  }
}

TEST_CASE("ratios of gamma functions do not cancel") {
  struct Row {
    double b, a, rising_excess, log_beta;
  };
  const std::vector<Row> rows{{2.5, 1e-12, -2.1313409122866669e-13, 27.631021115927268},
                              {1e-05, 1e-200, -9.9989064273750701e-196, 460.51701859880914},
                              {0.02, 0.5, -1.4107331194531255, 3.9391095650918986},
                              {1e15, 0.25, -9.3750000000000008e-17, -7.3466715740295938},
                              {40.0, 7.0, 0.49865859617529664, -19.74156356296275},
                              {1e12, 3e11, 4.1073543807607186e+10, -7.0226538511768257e+11}};
  for (const Row& row : rows) {
    CAPTURE(row.b);
    CHECK(log_scaled_pochhammer(row.b, row.a) == within(1e-13, row.rising_excess));
    CHECK(log_beta(row.a, row.b) == within(1e-14, row.log_beta));
  }
}

TEST_CASE("both tails of the incomplete gamma function") {
  struct Row {
    double a, z, log_lower, log_upper;
  };
  const std::vector<Row> rows{{1e-10, 0.5, -5.5977359482116614e-11, -23.606073801932834},
                              {1e-10, 1.75, -6.9488684614991125e-12, -25.692442280905611},
                              {0.5, 700.0, -2.1010145162642175e-306, -703.84861812512232},
                              {2.5, 1e-200, -1152.4935200993699, 0},
                              {18.5, 18.25, -0.67786941639237684, -0.70866198086978417},
                              {999.0, 999.0, -0.68476768995157888, -0.70159748079762091},
                              {10000.0, 9950.0, -1.1730625375326171, -0.37022039193063809},
                              {10000.0, 1000.0, -14031.269698821252, 0},
                              {1e15, 1.00000002e15, -0.30590663740269548, -1.333532565313934},
                              {1e15, 9.99999e14, -504.37414701752894, -8.9761713748457847e-220}};
  for (const Row& row : rows) {
    CAPTURE(row.a);
    CAPTURE(row.z);
    const LogTails tails = incomplete_gamma(row.a, {row.z, std::log(row.z), row.a - row.z});
    CHECK(std::abs(tails.lower - row.log_lower) <= -1e-12 * row.log_lower);
    CHECK(std::abs(tails.upper - row.log_upper) <= -1e-12 * row.log_upper);
  }
}

TEST_CASE("both tails of the incomplete beta function") {
  struct Row {
    double a, b, x, log_lower, log_upper;
  };
  const std::vector<Row> rows{
      {1e-10, 3.0, 0.25, -3.5504436114493946e-11, -24.061363466300242},
      {1e-08, 0.001, 0.5, -9.9999417862526657e-6, -11.512936286328633},
      {0.5, 1e12, 0x1p-36, -6.8601218217610529e-8, -16.494955578398651},
      {2.0, 5.0, 0.875, -1.6404543713885967e-4, -8.7154491343854531},
      {3.0, 1e15, 0x1p-50, -2.7981200355499085, -0.0628593886384712},
      {60.0, 40.0, 0.015625, -186.26270341312118, -1.2797811917792963e-81},
      {2000.0, 6000.0, 0.25390625, -0.23500947144393137, -1.5633340284042995},
      {1e15, 3e15, 0.2499999925494194, -1.9787099752066946, -0.14878713188314608},
      {1e15, 3e15, 0.25000011920928955, -3.3669908071461453e-68, -155.36176691370022}};
  for (const Row& row : rows) {
    CAPTURE(row.a);
    CAPTURE(row.b);
    const double shortfall = std::fma(-(row.a + row.b), row.x, row.a);
    const LogTails tails = incomplete_beta(
        row.a, row.b, {row.x, std::log(row.x), 1 - row.x, std::log1p(-row.x), shortfall});
    CHECK(tails.lower == within(1e-12, row.log_lower));
    CHECK(tails.upper == within(1e-12, row.log_upper));
  }
}

void check_inverses(double a, double probability, bool upper) {
  CAPTURE(a);
  CAPTURE(probability);
  CAPTURE(upper);
  const auto chosen = [=](const LogTails& tails) { return upper ? tails.upper : tails.lower; };
  const doctest::Approx expected = within(1e-13, std::log(probability));
  CHECK(chosen(incomplete_gamma(a, inverse_incomplete_gamma(a, probability, upper))) == expected);
  for (const double b : shapes) {
    CAPTURE(b);
    const BetaArgument root = inverse_incomplete_beta(a, b, probability, upper);
    CHECK(chosen(incomplete_beta(a, b, root)) == expected);
  }
}

TEST_CASE("the inverses reach their probability, even where the argument underflows") {
  for (const double a : shapes) {
    for (const double probability : probabilities) {
      check_inverses(a, probability, false);
      check_inverses(a, probability, true);
    }
  }
}

TEST_CASE("Student's t quantile") {
  // Closed forms for one and two degrees of freedom, and the normal limit.
  CHECK(student_t_quantile(1, 0.75) == within(1e-14, 1));
  CHECK(student_t_quantile(2, 0.975) == within(1e-14, 0.95 / std::sqrt(2 * 0.975 * 0.025)));
  CHECK(student_t_quantile(1e13, 0.025) == within(1e-12, -1.959963984540054));
}

}  // namespace
}  // namespace relent::detail
