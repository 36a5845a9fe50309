#include "cli/tables/sample_file.hpp"

#include <doctest/doctest.h>

#include "program.hpp"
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
