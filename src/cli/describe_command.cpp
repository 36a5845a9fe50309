#include <algorithm>
#include <array>
#include <utility>

#include "command.hpp"
#include "json.hpp"
#include "output.hpp"
#include "relent/spec.hpp"
#include "sides.hpp"
#include "values.hpp"

namespace relent::cli {
namespace {

constexpr std::array<std::pair<std::string_view, double Moments::*>, 4> moment_fields{
    {{"mean", &Moments::mean},
     {"variance", &Moments::variance},
     {"skewness", &Moments::skewness},
     {"excess_kurtosis", &Moments::excess_kurtosis}}};

Description describe(const Distribution& distribution) {
  Description description{.spec = distribution.spec(), .entropy = distribution.known_entropy()};
  std::vector<std::optional<Moments>> moments;
  for (Index coordinate = 0; coordinate < distribution.dimension(); ++coordinate) {
    description.support.push_back(distribution.support(coordinate));
    moments.push_back(distribution.moments_of(coordinate));
  }
  for (const auto& [name, field] : moment_fields) {
    Description::Moment moment{.name = name};
    for (const std::optional<Moments>& known : moments) {
      moment.values.push_back(known ? std::optional((*known).*field) : std::nullopt);
    }
    description.moments.push_back(std::move(moment));
  }
  return description;
}

std::string show(std::optional<double> value) { return value ? to_text(*value) : "unknown"; }

std::string show(Interval interval) {
  return "[" + to_text(interval.lower) + ", " + to_text(interval.upper) + "]";
}

std::string comma_separated(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items) {
    text += (text.empty() ? "" : ", ") + item;
  }
  return text;
}

template <class Item>
std::string show(const std::vector<Item>& per_coordinate) {
  std::vector<std::string> items;
  items.reserve(per_coordinate.size());
  for (const Item& item : per_coordinate) {
    items.push_back(show(item));
  }
  return items.size() == 1 ? items.front() : "[" + comma_separated(items) + "]";
}

using Rows = std::vector<std::pair<std::string, std::string>>;

std::string two_columns(const Rows& rows) {
  std::size_t width = 0;
  for (const auto& [left, right] : rows) {
    width = std::max(width, left.size() + 2);
  }
  std::string text;
  for (const auto& [left, right] : rows) {
    text += left;
    text.append(right.empty() ? 0 : width - left.size(), ' ').append(right).append("\n");
  }
  return text;
}

std::string to_table(const Description& description) {
  Rows rows{{"spec", description.spec}, {"support", show(description.support)}};
  for (const Description::Moment& moment : description.moments) {
    rows.emplace_back(moment.name, show(moment.values));
  }
  rows.emplace_back("entropy", show(description.entropy));
  return two_columns(rows);
}

std::string to_table(const std::vector<FamilyDescription>& all) {
  Rows rows;
  for (const FamilyDescription& family : all) {
    rows.emplace_back(family.signature,
                      family.aliases.empty() ? "" : "also " + comma_separated(family.aliases));
  }
  return two_columns(rows);
}

void run_describe(const Arguments& arguments) {
  const auto print_subject = [&](const auto& subject) {
    print(arguments.has("--json") ? to_json(subject) : to_table(subject));
  };
  if (const auto distribution = arguments.read("SPEC", parse_spec_operand)) {
    print_subject(describe(*distribution));
  } else {
    print_subject(families());
  }
}

}  // namespace

Command describe_command() {
  return {.name = "describe",
          .summary = "A distribution's support, moments and entropy, or the list of families",
          .parameters = {{.name = "SPEC", .help = "A distribution, or @FILE"},
                         {"--json", "", "Print JSON"}},
          .examples = {"'gamma(2.5, scale=2)'", "--json"},
          .run = run_describe};
}

}  // namespace relent::cli
