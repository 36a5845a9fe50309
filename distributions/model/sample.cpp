#include "distributions/model/sample.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <string>
#include <utility>

#include "core/checks.hpp"
#include "core/text.hpp"
#include "math/constants.hpp"

namespace relent {
namespace detail::inline model {
namespace {

void require_one_each(const std::string& what, std::size_t given, Index count,
                      const std::string& each) {
  if (given != 0 && static_cast<Index>(given) != count) {
    refuse("sample: there are " + std::to_string(given) + " " + what + " for " +
           std::to_string(count) + " " + each);
  }
}

void require_weights(const std::vector<double>& weights) {
  for (std::size_t row = 0; row < weights.size(); ++row) {
    if (!(weights[row] >= 0 && weights[row] < infinity)) {
      refuse_value("sample", "the weight of row " + std::to_string(row), "finite and not negative",
                   weights[row]);
    }
  }
  if (!weights.empty() && std::ranges::max(weights) == 0) {
    refuse("sample: every weight is 0");
  }
}

void require_codes(const Sample& sample, Index column) {
  const std::span<const std::string> labels = sample.categories(column);
  if (std::set(labels.begin(), labels.end()).size() < labels.size()) {
    refuse("sample: two categories of " + column_name(sample, column) + " have one label");
  }
  for (Index row = 0; row < sample.size() && !labels.empty(); ++row) {
    const double code = sample.values()[row * sample.dimension() + column];
    if (code < 0 || code >= static_cast<double>(labels.size()) || code != std::floor(code)) {
      refuse_value("sample", "each value of " + column_name(sample, column),
                   "a position among its labels", code);
    }
  }
}

}  // namespace

std::string column_name(const Sample& sample, Index column) {
  constexpr std::size_t longest = 60;
  return "column " + (sample.names().empty() || sample.names()[column].empty()
                          ? std::to_string(column + 1)
                          : quote(sample.names()[column], longest));
}

std::vector<double> column_of(const Sample& sample, Index column) {
  std::vector<double> values(sample.size());
  for (Index row = 0; row < sample.size(); ++row) {
    values[row] = sample.values()[row * sample.dimension() + column];
  }
  return values;
}

SampleOptions options_of(const Sample& sample) {
  SampleOptions options{.weights = {sample.weights().begin(), sample.weights().end()},
                        .names = {sample.names().begin(), sample.names().end()}};
  for (Index column = 0; column < sample.dimension(); ++column) {
    const std::span<const std::string> labels = sample.categories(column);
    options.categories.emplace_back(labels.begin(), labels.end());
  }
  return options;
}

Sample picked(const Sample& sample, std::span<const Index> rows, std::vector<double> weights) {
  std::vector<double> values;
  values.reserve(rows.size() * sample.dimension());
  for (const Index row : rows) {
    const Values own = sample.values().subspan(row * sample.dimension(), sample.dimension());
    values.insert(values.end(), own.begin(), own.end());
  }
  SampleOptions options = options_of(sample);
  const double mean =
      std::reduce(weights.begin(), weights.end()) / static_cast<double>(rows.size());
  std::ranges::for_each(weights, [=](double& weight) { weight /= mean; });
  const bool are_equal = std::ranges::adjacent_find(weights, std::not_equal_to()) == weights.end();
  options.weights = are_equal ? std::vector<double>() : std::move(weights);
  return {std::move(values), sample.dimension(), std::move(options)};
}

Sample without_weightless_rows(const Sample& sample) {
  if (sample.weights().empty()) {
    return sample;
  }
  const double largest = std::ranges::max(sample.weights());
  std::vector<Index> rows;
  std::vector<double> weights;
  for (Index row = 0; row < sample.size(); ++row) {
    if (const double weight = sample.weights()[row] / largest; weight > 0) {
      rows.push_back(row);
      weights.push_back(weight);
    }
  }
  return picked(sample, rows, std::move(weights));
}

}  // namespace detail::inline model

Sample::Sample(std::vector<double> values, Index dimension)
    : Sample(std::move(values), dimension, {}) {}

Sample::Sample(std::vector<double> values, Index dimension, SampleOptions options)
    : dimension_(detail::require_count("sample", "dimension", dimension, 1, limits::dimension)) {
  const Index count = detail::require_count("sample", "the number of values", std::ssize(values), 1,
                                            limits::sample_values);
  if (count % dimension != 0) {
    detail::refuse("sample: " + std::to_string(count) + " values do not make whole rows of " +
                   std::to_string(dimension));
  }
  const auto bad =
      std::find_if(values.begin(), values.end(), [](double x) { return !std::isfinite(x); });
  if (bad != values.end()) {
    const Index at = bad - values.begin();
    detail::refuse_value("sample",
                         "coordinate " + std::to_string(at % dimension) + " of row " +
                             std::to_string(at / dimension),
                         "finite", *bad);
  }
  detail::require_one_each("weights", options.weights.size(), count / dimension, "rows");
  detail::require_one_each("names", options.names.size(), dimension, "columns");
  detail::require_one_each("lists of categories", options.categories.size(), dimension, "columns");
  detail::require_weights(options.weights);
  values_ = std::make_shared<const std::vector<double>>(std::move(values));
  options_ = std::make_shared<const SampleOptions>(std::move(options));
  for (Index column = 0; column < std::ssize(options_->categories); ++column) {
    detail::require_codes(*this, column);
  }
}

}  // namespace relent
