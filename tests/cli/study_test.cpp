#include <doctest/doctest.h>

#include "program.hpp"
#include "relent/relent.hpp"

namespace relent::test {
namespace {

Words small_study(const Words& more) {
  Words words{"study", "kl", "laplace", "logistic", "--samples", "256", "--seed", "1"};
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

TEST_CASE("a study prints its table and writes the library's plot") {
  const ScratchFolder folder;
  const std::string text = output_of(small_study({"--plot", folder.path("a.SVG")}));
  CHECK(text.starts_with("reference 0."));
  for (const char* const part :
       {"method quadrature", "\nmc ", "\ncv ", "\nqmc ", "rate: mc -0.", "100 repeats, seed 1"}) {
    CHECK(contains(text, part));
  }
  CHECK(folder.read("a.SVG") ==
        to_svg(study(Divergence::kl(), Laplace(), Logistic(), {.n_samples = 256, .seed = 1})));
  CHECK(folder.count_files() == 1);
}

TEST_CASE("a proposal brings importance into a study") {
  CHECK(contains(output_of(small_study({"--proposal", "cauchy"})), "\nimportance "));
}

TEST_CASE("a refused study leaves the old plot") {
  ScratchFolder folder;
  const std::string path = folder.write("a.svg", "old");
  check_refused({"study", "kl", "normal", "uniform", "--plot", path}, "an infinite kl. ");
  CHECK(folder.read("a.svg") == "old");
  CHECK(folder.count_files() == 1);
}

TEST_CASE("bad arguments of a study") {
  const ScratchFolder folder;
  check_refused({"study", "kll", "normal", "normal"}, "DIVERGENCE: unknown divergence 'kll'");
  check_refused({"study", "kl", "[normal]", "normal"}, "P: a spec must be a distribution");
  check_refused({"study", "kl", "normal", "poisson(1)"}, "discrete");
  check_refused(small_study({"--alpha", "0.5"}), "--alpha: kl has no alpha");
  check_refused(small_study({"--methods", "mc,qcm"}), "--methods: unknown method 'qcm'");
  check_refused(small_study({"--methods", "mc,"}), "--methods: unknown method ''");
  check_refused(small_study({"--methods", "exact"}), "draws no samples");
  check_refused(small_study({"--repeats", "0"}), "--repeats: the value must be at least 1");
  check_refused(small_study({"--plot", folder.path("a.png")}), "--plot: the plot is SVG");
  check_refused(small_study({"--plot", folder.path("absent/a.svg")}), "--plot: cannot write to");
}

}  // namespace
}  // namespace relent::test
