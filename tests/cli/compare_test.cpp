// The commands compare and mi.
#include <doctest/doctest.h>

#include <nlohmann/json.hpp>
#include <relent/relent.hpp>

#include "program.hpp"

namespace relent::test {
namespace {

/// The load and the colour tell the site, and the noise does not.
std::string table_of(const std::vector<std::string>& sites) {
  std::string text = "site,noise,load,<colour>\n";
  const std::vector<double> z = Normal().rvs(800, 1);
  for (std::size_t i = 0; i < 400; ++i) {
    const std::string site = i % 2 == 0 ? "south" : "north";
    if (std::ranges::count(sites, site) > 0) {
      text += site + "," + std::to_string(z[i]) + "," +
              std::to_string(z[400 + i] + (i % 2 == 0 ? 2 : 0)) +
              (i % 2 == 0 && z[(i + 7) % 400] > 0 ? ",red\n" : ",blue\n");
    }
  }
  return text;
}

nlohmann::json json_output(Words arguments) {
  arguments.insert(arguments.end(), {"--json", "--seed", "1"});
  return nlohmann::json::parse(output_of(arguments));
}

TEST_CASE("compare gives one result for two files and for one with --by") {
  ScratchFolder folder;
  const std::string both = folder.write("both", table_of({"north", "south"}));
  const auto result =
      json_output({"compare", both, "--by", "site", "--plot", folder.path("plot.svg")});
  CHECK(result["columns"][0]["adjusted_p_value"] > 1e-3);
  CHECK(result["columns"][1]["adjusted_p_value"] < 1e-6);
  CHECK(result["columns"][2]["name"] == "<colour>");
  CHECK(result["columns"][2]["adjusted_p_value"] < 1e-6);
  CHECK(contains(folder.read("plot.svg"), "&lt;colour&gt;"));
  CHECK(!contains(folder.read("plot.svg"), "noise"));
  const auto apart = json_output({"compare", folder.write("p", table_of({"north"})),
                                  folder.write("q", table_of({"south"})), "--exclude", "site"});
  CHECK(apart["columns"][1] == result["columns"][1]);
  CHECK(apart["joint"]["p_value"] < 1e-6);
  check_refused({"compare", both, "--by", "load"}, "400 groups");
  check_refused({"compare", both}, "either Q or --by");
}

TEST_CASE("mi takes every other column for x, or a spec's coordinates") {
  ScratchFolder folder;
  const std::string path = folder.write("both", table_of({"north", "south"}));
  const auto result = json_output({"mi", path, "--y", "site", "--each"});
  CHECK(result["divergence"] == "mi");
  CHECK(result["p_value"] < 1e-6);
  REQUIRE(result["columns"].size() == 3);
  CHECK(result["columns"][1]["value"] ==
        json_output({"mi", path, "--x", "load", "--y", "1"})["value"]);
  CHECK(json_output({"mi", path, "--x", "load", "--y", "<colour>", "--given", "site"})["p_value"] >
        1e-3);
  check_refused({"mi", path, "--x", "1-3", "--y", "load"}, "chosen twice");

  const std::string spec = "multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]])";
  CHECK(json_output({"mi", spec, "--y", "2"})["value"].get<double>() ==
        doctest::Approx(0.22314355));
  CHECK(json_output({"entropy", "exponential"})["value"] == 1);
  CHECK(json_output({"study", "mi", spec, "--y", "2", "--repeats", "2", "--samples",
                     "64"})["divergence"] == "mi");
  check_refused({"mi", spec, "--y", "3"}, "the coordinates are 1 to 2");
}

}  // namespace
}  // namespace relent::test
