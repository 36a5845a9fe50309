#include <cmath>
#include <iostream>
#include <relent/relent.hpp>

int main() {
  const relent::Estimate kl =
      relent::kl_divergence(relent::Gamma(2.5), relent::parse_distribution("lognormal(s=0.8)"),
                            {.method = relent::Method::mc, .seed = 1, .threads = 2});
  std::cout << kl << '\n';
  return std::abs(kl.value() - 0.43836857) < 5 * kl.std_error() ? 0 : 1;
}
