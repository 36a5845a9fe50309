// Ranks the inputs of a model by how much each tells of its output, from plain runs of the model.
// The model is Ishigami's, whose third input acts only with the first, and whose fourth is unused.
#include <cmath>
#include <iostream>
#include <numbers>
#include <relent/relent.hpp>

int main() {
  using namespace relent;
  constexpr double pi = std::numbers::pi;
  constexpr Index runs = 5000;
  const std::vector<double> values = Uniform(-pi, 2 * pi).rvs(4 * runs, /*seed=*/1);
  std::vector<double> results;
  for (Index run = 0; run < runs; ++run) {
    const double* x = &values[4 * run];
    results.push_back(std::sin(x[0]) * (1 + 0.1 * std::pow(x[2], 4)) +
                      7 * std::pow(std::sin(x[1]), 2));
  }
  const Sample inputs(values, 4, {.names = {"x1", "x2", "x3", "unused"}});
  const Sample output(results);
  std::cout << "Mutual information, in nats\n"
            << mutual_information_by_column(inputs, output) << "\n\nBorgonovo's delta\n"
            << mutual_information_by_column(inputs, output, {.divergence = Divergence::tv()})
            << '\n';
}
