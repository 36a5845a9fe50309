#include "cli/tables/sample_file.hpp"

#include <doctest/doctest.h>

#include <nlohmann/json.hpp>

#include "program.hpp"
#include "relent/estimate.hpp"
#include "relent/spec.hpp"

namespace relent::test {
namespace {

TEST_CASE("what sample writes reads back to the same bits") {
  const ScratchFolder folder;
  for (const std::string spec : {"gamma(0.002)", "cauchy(0, 1e200)", "poisson(1e3)",
                                 "multinomial(900, [0.5, 0.5])", "dirichlet([0.01, 1, 2])"}) {
    for (const std::string name : {"draws.csv", "draws.npy"}) {
      output_of(
          {"sample", spec, "--samples", "3000", "--seed", "1", "--output", folder.path(name)});
      const cli::SampleTable table = cli::read_sample_file(folder.path(name));
      CHECK(table.values == parse_distribution(spec).rvs(3000, 1));
      CHECK(table.warnings.empty());
    }
  }
}

TEST_CASE("files, pipes and standard input give the library's estimate") {
  ScratchFolder folder;
  const std::string spec = "multivariate_normal([0, 1])";
  const auto draw = [&](const std::string& seed, const std::string& name) {
    output_of({"sample", spec, "--samples", "200", "--seed", seed, "--output", folder.path(name)});
    return Sample(parse_distribution(spec).rvs(200, std::stoul(seed)), 2);
  };
  const Sample p = draw("1", "p.csv");
  const Sample q = draw("2", "q.npy");
  const EstimateOptions options{.method = Method::knn_textbook, .seed = 1, .neighbors = 3};
  const double between = kl_divergence(p, q, options).value();
  for (const auto& [script, value] : std::vector<std::pair<std::string, double>>{
           {"run kl p.csv q.npy", between},
           {"run kl p.csv q.npy --columns x1,x2", between},
           {"cat q.npy | run kl p.csv -", between},
           {"cat p.csv | run kl /dev/fd/3 - 3<&0 <q.npy", between},
           {"run kl '" + spec + "' q.npy",
            kl_divergence(parse_distribution(spec), q, options).value()},
           {"run entropy - <p.csv", entropy(p, options).value()}}) {
    const Outcome outcome =
        Program(
            {folder.path()},
            R"(cd "$2"; program=$1; run() { "$program" "$@" --method knn-textbook --neighbors 3 --seed 1 --json; }; )" +
                script)
            .finish();
    REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
    CHECK(nlohmann::json::parse(outcome.out)["value"].get<double>() == value);
    CHECK(contains(nlohmann::json::parse(outcome.out)["note"], "leaves out bias"));
  }
}

TEST_CASE("a file's warnings reach the text and the JSON, and its errors name it") {
  ScratchFolder folder;
  const std::string path = folder.write("caf\xE9", "\"a\"\"\\\",x\nu,NA\nv,1\nv,2\nv,2\nv,1\n");
  CHECK(contains(output_of({"entropy", path, "--method", "counts"}), "\nwarning rows_skipped: "));
  const auto warnings =
      nlohmann::json::parse(output_of({"kl", path, "poisson(1)", "--json"}))["warnings"];
  REQUIRE(warnings.size() >= 2);
  CHECK(warnings[warnings.size() - 2]["code"] == "rows_skipped");
  CHECK(contains(warnings.back()["message"], R"(left out column 'a"\' (text))"));
  check_refused({"kl", folder.write("few", "x\n1.5\n"), "normal"},
                "few', with 1 row of 1 column: ");
}

TEST_CASE("an operand that is no spec is blamed as a file or as a spec") {
  ScratchFolder folder;
  check_refused({"kl", "absent.csv", "normal"}, "P: cannot read 'absent.csv': No such file");
  check_refused({"kl", "normal", "data (1).csv"}, "Q: cannot read 'data (1).csv': No such file");
  check_refused({"kl", "./normal", "normal"}, "No such file");
  check_refused({"kl", folder.path(), "normal"}, "Is a directory");
  check_refused({"kl", "gama(2.5)", "normal"}, "P: unknown family");
  check_refused({"kl", "/dev/zero", "normal"}, "P: '/dev/zero', line 1: this is not UTF-8");
  check_refused({"kl", "-", "-"}, "standard input can be only one");
  check_refused({"kl", "normal", "normal", "--columns", "x"}, "--columns: neither P nor Q");
  check_refused({"entropy", folder.write("bad", "x\n1\n2\nno\n")}, "bad', line 4: 'no'");

  folder.write("normal", "not a table");
  CHECK(Program({folder.path()}, R"(cd "$2" && "$1" kl normal normal)").finish().status == 0);
}

}  // namespace
}  // namespace relent::test
