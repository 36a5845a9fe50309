// The laws of divergences on many random pairs. It fails if `auto` breaks one without a warning.
#include "laws/laws.hpp"

#include <CLI/CLI.hpp>
#include <chrono>
#include <iostream>
#include <relent/relent.hpp>

#include "laws/random_pairs.hpp"

int main(int argc, char** argv) {
  std::uint64_t first = 0;
  std::uint64_t pairs = 100'000;
  relent::Index n_samples = 4096;
  std::string only;
  std::string show = "breaches";
  CLI::App app("The laws of divergences on random pairs");
  app.add_option("--first", first, "The seed of the first pair");
  app.add_option("--pairs", pairs, "How many seeds to take");
  app.add_option("--samples", n_samples, "Draws for each result that is sampled");
  app.add_option("--only", only, "Skip the other pairs")
      ->check(CLI::IsMember({"univariate", "multivariate"}));
  app.add_option("--show", show, "The cases to list")
      ->check(CLI::IsMember({"breaches", "misses", "warned", "seeds"}));
  CLI11_PARSE(app, argc, argv);

  relent::test::LawReport report;
  std::pair<std::chrono::duration<double>, std::uint64_t> slowest;
  for (std::uint64_t seed = first; seed < first + pairs; ++seed) {
    if (!only.empty() &&
        (only == "univariate") !=
            (relent::parse_distribution(relent::test::random_pair(seed).p).dimension() == 1)) {
      continue;
    }
    if (show == "seeds") {
      std::cerr << seed << '\n';
    }
    const auto start = std::chrono::steady_clock::now();
    relent::test::check_laws(seed, n_samples, report);
    slowest = std::max(slowest, {std::chrono::steady_clock::now() - start, seed});
  }
  for (const std::string& item : show == "misses"   ? report.misses
                                 : show == "warned" ? report.warned
                                                    : report.breaches) {
    std::cout << item << "\n\n";
  }
  for (const auto& [event, count] : report.counts) {
    std::cout << event << '\t' << count << '\n';
  }
  std::cout << "slowest\tseed " << slowest.second << ", " << slowest.first.count() << " s\n";
  return report.breaches.empty() ? 0 : 1;
}
