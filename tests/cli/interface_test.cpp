// Scripts rely on these names, so the lists may only grow.
#include <doctest/doctest.h>

#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "program.hpp"

namespace relent::test {
namespace {

/// The words of `text`, each once, in the order of the alphabet.
std::string sorted(const std::string& text) {
  std::istringstream stream(text);
  std::string result;
  for (const std::string& word : std::set<std::string>(std::istream_iterator<std::string>(stream),
                                                       std::istream_iterator<std::string>())) {
    result.append(word).append(" ");
  }
  return result;
}

/// The first word of each entry under a heading of the help.
std::string entries(const std::string& help, const std::string& heading) {
  const std::size_t start = help.find("\n" + heading + ":\n");
  REQUIRE(start != std::string::npos);
  std::istringstream lines(help.substr(start, help.find("\n\n", start) - start));
  std::string names;
  for (std::string line; std::getline(lines, line);) {
    if (line.find_first_not_of(' ') == 2) {
      names += line.substr(1, line.find(' ', 2) - 1);
    }
  }
  return sorted(names);
}

/// The path of each value that holds no others, such as "rows[].bias".
std::string paths_in(const nlohmann::json& value, const std::string& path = "") {
  if (value.is_primitive() || value.empty()) {
    return path + (value.is_array() ? "[] " : " ");
  }
  std::string paths;
  for (const auto& item : value.items()) {
    paths += paths_in(item.value(),
                      path + (value.is_array() ? "[]" : (path.empty() ? "" : ".") + item.key()));
  }
  return paths;
}

TEST_CASE("the commands and their flags") {
  const std::string file = "--columns --exclude --weights --missing ";
  const std::string divergence =
      file +
      "--method --samples --rtol --atol --proposal --neighbors --seed --threads "
      "--reduction --plot --json";
  const std::map<std::string, std::string> flags{
      {"kl", divergence},
      {"js", divergence + " --alpha"},
      {"geometric-js", divergence + " --alpha"},
      {"hellinger2", divergence},
      {"tv", divergence},
      {"chi2", divergence},
      {"renyi", divergence + " --alpha"},
      {"compare", file + "--by --divergence --alpha --seed --threads --plot --json"},
      {"mi", file + "--x --y --given --each --divergence --alpha --method --neighbors --samples "
                    "--seed --threads --json"},
      {"entropy", file + "--method --neighbors --samples --seed --threads --json"},
      {"study",
       "--x --y --methods --repeats --samples --alpha --proposal --seed --threads --plot --json"},
      {"approximate",
       "--divergence --alpha --reverse --samples --rtol --atol --seed --threads --json"},
      {"eval", ""},
      {"describe", "--json"},
      {"sample", "--samples --seed --output"},
      {"fit", file + "--censored --plot --json"}};
  std::string commands;
  for (const auto& each : flags) {
    CAPTURE(each.first);
    commands.append(each.first).append(" ");
    CHECK(entries(output_of({each.first, "--help"}), "Options") ==
          sorted(each.second + " -h,--help"));
  }
  const std::string overview = output_of({"--help"});
  CHECK(entries(overview, "Commands") == commands);
  CHECK(entries(overview, "Options") == sorted("-h,--help --version"));
}

TEST_CASE("the fields of each JSON output") {
  ScratchFolder folder;
  const std::string file = folder.write(
      "draws.csv", output_of({"sample", "normal", "--samples", "200", "--seed", "1"}) + "NA\n");
  const std::string estimate = "divergence method n_samples seed ";
  const std::string one_value = estimate + "value std_error interval[] ";
  const std::string warning = "warnings[].code warnings[].message ";
  const std::string pairs = folder.write(
      "pairs.csv",
      output_of({"sample", "multivariate_normal([0, 0])", "--samples", "200", "--seed", "1"}));
  const std::string columns =
      "columns[].name columns[].value columns[].std_error columns[].interval[] "
      "columns[].p_value columns[].adjusted_p_value columns[].warnings[] ";
  const std::vector<std::pair<Words, std::string>> cases{
      {{"kl", "normal", "laplace"}, one_value + "warnings[]"},
      {{"kl", "normal", "uniform"}, one_value + warning},
      {{"kl", "normal", "[normal, uniform]", "--reduction", "none"},
       estimate + warning + "warnings[].pair value[] std_error[] interval[][]"},
      {{"kl", file, "normal"}, one_value + warning + "note"},
      {{"entropy", file}, one_value + warning + "note"},
      {{"compare", file, "normal"},
       warning + columns +
           "divergence seed joint.value joint.std_error joint.interval[] joint.p_value"},
      {{"mi", pairs, "--y", "2", "--each"}, one_value + columns + "warnings[] note p_value"},
      {{"study", "kl", "normal", "normal(1)", "--methods", "mc", "--repeats", "9", "--samples",
        "256", "--seed", "1"},
       "divergence reference reference_error reference_method reference_samples "
       "reference_warnings[] rows[].method rows[].n_samples rows[].bias rows[].rmse "
       "rows[].coverage rows[].seconds rates.mc repeats seed warnings[]"},
      {{"approximate", "laplace", "normal"}, one_value + "spec warnings[]"},
      {{"describe"}, "[].name [].signature [].aliases[]"},
      {{"describe", "normal"}, "spec support[] mean variance skewness excess_kurtosis entropy"},
      {{"describe", "dirichlet([1, 2])"},
       "spec support[][] mean[] variance[] skewness[] excess_kurtosis[] entropy"},
      {{"fit", folder.write("few.csv", "1\n2\n4\n"), "normal"},
       "[].spec [].log_likelihood [].aic [].n_free [].std_errors.loc [].std_errors.scale"}};
  for (auto [arguments, fields] : cases) {
    arguments.emplace_back("--json");
    CHECK(sorted(paths_in(nlohmann::json::parse(output_of(arguments)))) == sorted(fields));
  }
}

}  // namespace
}  // namespace relent::test
