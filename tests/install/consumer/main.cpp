#include <cmath>
#include <cstdlib>
#include <iostream>
#include <relent/relent.hpp>
#include <stdexcept>

namespace {

bool refuses_nan() {
  try {
    std::cout << relent::Normal(std::strtod("nan", nullptr), 1) << " was accepted\n";
  } catch (const std::invalid_argument&) {
    return true;
  }
  return false;
}

}  // namespace

int main() {
  // Under fast math this program's own copies of these functions give wrong answers, which relent
  // must not get from the linker.
  bool (*volatile is_nan)(double) = std::isnan;
  bool (*volatile is_finite)(double) = std::isfinite;
  if (is_nan(0) || !is_finite(0) || !refuses_nan()) {
    return 1;
  }
  const relent::Estimate kl =
      relent::kl_divergence(relent::Gamma(2.5), relent::parse_distribution("lognormal(s=0.8)"),
                            {.method = relent::Method::mc, .seed = 1, .threads = 2});
  std::cout << kl << '\n';
  return std::abs(kl.value() - 0.43836857) < 5 * kl.std_error() ? 0 : 1;
}
