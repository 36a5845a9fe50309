#include <algorithm>
#include <array>
#include <cmath>

#include "command.hpp"
#include "output.hpp"
#include "relent/detail/arguments.hpp"
#include "sides.hpp"
#include "values.hpp"

namespace relent::cli {
namespace {

struct Function {
  std::string_view name;
  std::vector<double> (Distribution::*evaluate)(Values) const;
  bool takes_probabilities = false;
};

constexpr std::array functions{
    Function{"log_pdf", &Distribution::log_pdf}, Function{"pdf", &Distribution::pdf},
    Function{"log_pmf", &Distribution::log_pmf}, Function{"pmf", &Distribution::pmf},
    Function{"cdf", &Distribution::cdf},         Function{"icdf", &Distribution::icdf, true},
    Function{"log_cdf", &Distribution::log_cdf}, Function{"sf", &Distribution::sf},
    Function{"log_sf", &Distribution::log_sf},   Function{"isf", &Distribution::isf, true}};

Function find_function(std::string_view name) {
  std::vector<std::string_view> known;
  for (const Function& function : functions) {
    if (function.name == name) {
      return function;
    }
    known.push_back(function.name);
  }
  // SciPy's name is nearest to pdf in spelling.
  if (name == "ppf") {
    throw std::invalid_argument("unknown function 'ppf'; did you mean 'icdf'?");
  }
  throw std::invalid_argument(detail::unknown_name_message("function", name, known));
}

std::vector<double> read_point(std::string_view text, Index dimension) {
  std::vector<double> point = detail::parse_point(text);
  if (std::ssize(point) != dimension) {
    throw std::invalid_argument("the point must have dimension " + std::to_string(dimension) +
                                ", but it has " + std::to_string(point.size()) +
                                "; give each point as an argument of its own");
  }
  if (std::any_of(point.begin(), point.end(), [](double x) { return std::isnan(x); })) {
    throw std::invalid_argument("the value must be a number, but it is nan");
  }
  return point;
}

void run_eval(const Arguments& arguments) {
  const AnyDistribution distribution = arguments.get("SPEC", parse_spec_operand);
  const Function function = arguments.get("FUNCTION", find_function);
  const Index dimension = function.takes_probabilities ? 1 : distribution.dimension();
  std::vector<double> points;
  for (const std::string& text : arguments.repeated) {
    const std::vector<double> point =
        with_context("X " + quote(text), [&] { return read_point(text, dimension); });
    points.insert(points.end(), point.begin(), point.end());
  }
  std::string lines;
  for (const double value : (distribution.*function.evaluate)(points)) {
    append_number(lines, value);
    lines += '\n';
  }
  print(lines);
}

}  // namespace

Command eval_command() {
  return {
      .name = "eval",
      .summary = "A density, cdf or quantile at each point, one to a line",
      .parameters = {{.name = "SPEC", .help = "A distribution, or @FILE", .required = true},
                     {.name = "FUNCTION",
                      .help = "log_pdf, pdf, log_pmf, pmf, cdf, log_cdf, sf, log_sf, icdf or isf",
                      .required = true},
                     {.name = "X",
                      .help = "Points such as -1.5 or [1,2]; for icdf and isf, probabilities",
                      .required = true,
                      .repeated = true}},
      .examples = {"'normal(0, 2)' log_pdf -1.5 0 1.5", "'gamma(2.5)' icdf 0.025 0.975"},
      .run = run_eval};
}

}  // namespace relent::cli
