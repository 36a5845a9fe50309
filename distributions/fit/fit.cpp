#include "distributions/fit/fit.hpp"

#include <algorithm>
#include <array>

#include "core/checks.hpp"
#include "core/text.hpp"
#include "distributions/model/parametric_model.hpp"

namespace relent {
namespace detail::inline fit {
namespace {

/// Refuses a path, such as "marginals[1].loc", that leads to no parameter.
void require_path(const ParametricModel& member, std::string_view path) {
  const std::string_view name = path.substr(0, path.find_first_of("[."));
  const ParameterValue& value = member.arguments()[find_parameter(member.family(), name)];
  const std::string_view rest = path.substr(name.size());
  if (rest.empty()) {
    return;
  }
  const std::string owner(name);
  const std::string subject = "fit: cannot fix '" + std::string(path) + "': ";
  if (value.kind() == ParameterValue::Kind::copula && rest.starts_with('.')) {
    constexpr std::array<std::string_view, 1> names{"theta"};
    find_name("copula parameter", rest.substr(1), names);
    return;
  }
  if (value.kind() != ParameterValue::Kind::distributions) {
    refuse(subject + owner + " is " + describe(value.kind()) +
           ", and nothing inside it has a name");
  }
  const std::vector<AnyDistribution>& parts = value.distributions();
  const std::string_view item = rest.substr(0, rest.find('.'));
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (item == "[" + std::to_string(i) + "]") {
      if (item != rest) {
        require_path(member_of(parts[i], "named parameters"), rest.substr(item.size() + 1));
      }
      return;
    }
  }
  refuse(subject + "the items are " + owner + "[0] to " + owner + "[" +
         std::to_string(parts.size() - 1) + "]");
}

}  // namespace

std::vector<double> Observations::column(Index coordinate) const {
  std::vector<double> column(size());
  for (Index i = 0; i < size(); ++i) {
    column[i] = values[i * dimension + coordinate];
  }
  return column;
}

FixedParameters::FixedParameters(const std::optional<std::vector<std::string>>& paths)
    : paths_(paths) {
  if (paths_) {
    std::transform(paths_->begin(), paths_->end(), paths_->begin(), fold_name);
  }
}

bool FixedParameters::holds(std::string_view name, bool usually) const {
  const std::string folded = fold_name(name);
  return paths_ ? std::any_of(paths_->begin(), paths_->end(),
                              [&](const auto& path) { return path.empty() || path == folded; })
                : usually;
}

FixedParameters FixedParameters::within(std::string_view name, std::optional<Index> index) const {
  if (!paths_) {
    return *this;
  }
  const std::string item = fold_name(name) + (index ? "[" + std::to_string(*index) + "]" : "");
  std::vector<std::string> inner;
  if (holds(name) || holds(item)) {
    inner.emplace_back();
  }
  for (const std::string& path : *paths_) {
    if (path.starts_with(item + ".")) {
      inner.push_back(path.substr(item.size() + 1));
    }
  }
  return FixedParameters(inner);
}

AnyDistribution fit_part(const AnyDistribution& part, const Observations& data,
                         const FixedParameters& held) {
  return held.holds("") ? part : member_of(part, "fit").fitted(data, held);
}

}  // namespace detail::inline fit

AnyDistribution Distribution::fit(Values data, const FitOptions& options) const {
  const detail::ParametricModel& member = detail::member_of(*this, "fit");
  for (const std::string& path : options.fixed.value_or(std::vector<std::string>{})) {
    detail::require_path(member, path);
  }
  if (data.empty() || std::ssize(data) % dimension() != 0) {
    detail::refuse("fit: the data must be one or more points of " + std::to_string(dimension()) +
                   " numbers each, but there are " + std::to_string(data.size()) + " numbers");
  }
  for (const double value : data) {
    detail::require_finite("fit", "each number in the data", value);
  }
  return member.fitted({data, dimension()}, detail::FixedParameters(options.fixed));
}

}  // namespace relent
