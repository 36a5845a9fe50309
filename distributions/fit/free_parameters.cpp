#include "distributions/fit/free_parameters.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "core/checks.hpp"
#include "distributions/copulas/copula_model.hpp"

namespace relent::detail::inline fit {
namespace {

using ValueKind = ParameterValue::Kind;

/// The start of the paths inside a parameter's part.
std::string inside(const std::string& path, const ParameterValue& value, std::size_t part) {
  return path +
         (value.kind() == ValueKind::distributions ? "[" + std::to_string(part) + "]." : ".");
}

}  // namespace

FreeParameters::FreeParameters(const AnyDistribution& start, const FixedParameters& fixed)
    : last_(start) {
  add_all(Access::model(start), "", fixed);
  last_numbers_ = start_;
}

FreeParameters::FreeParameters(Builder build, const Parameters& start, const FixedParameters& fixed)
    : builder_(std::move(build)), given_(start) {
  for (const auto& [name, value] : start) {
    if (!fixed.contains(name)) {
      if (value.kind() != ValueKind::number && value.kind() != ValueKind::vector) {
        refuse("fit: " + name + " must be a number or a list of numbers, or be fixed, but it is " +
               describe(value.kind()));
      }
      add(name, value, /*is_built_in=*/false, /*is_rigid=*/false);
    }
  }
}

void FreeParameters::add(const std::string& path, const ParameterValue& value, bool is_built_in,
                         bool is_rigid) {
  Slot slot{path, value, start_.size(), 0, is_rigid};
  if (value.kind() == ValueKind::number) {
    start_.push_back(value.number());
  } else if (value.kind() == ValueKind::vector) {
    const Numbers& list = value.vector();
    start_.insert(start_.end(), list.begin(), list.end());
    if (is_built_in && (path.ends_with("weights") || path == "p" || path.ends_with(".p"))) {
      slot.remainder = std::ranges::max_element(list) - list.begin();
      start_.erase(start_.begin() + static_cast<Index>(slot.first + *slot.remainder));
    }
  } else {
    slot.has_unit_diagonal = path.ends_with("corr");
    for (Index i = 0; i < std::ssize(value.matrix()); ++i) {
      std::copy_n(value.matrix()[i].begin(), slot.has_unit_diagonal ? i : i + 1,
                  std::back_inserter(start_));
    }
  }
  slot.count = start_.size() - slot.first;
  slots_.push_back(std::move(slot));
}

void FreeParameters::add_all(const Model& model, const std::string& prefix,
                             const FixedParameters& fixed) {
  for (Index i = 0; i < std::ssize(model.family().parameters); ++i) {
    const std::string_view name = model.family().parameters[i].name;
    const std::string path = prefix + std::string(name);
    const ParameterValue value = model.argument(i);
    for (std::size_t k = 0; k < parts_of(value).size(); ++k) {
      const bool is_list = value.kind() == ValueKind::distributions;
      add_all(Access::model(parts_of(value)[k]), inside(path, value, k),
              fixed.within(name, is_list ? std::optional<Index>(k) : std::nullopt));
    }
    if (value.kind() == ValueKind::copula) {
      for (const auto& [inner, number] : value.copula().get_parameters()) {
        if (!fixed.within(name).contains(inner)) {
          add(inside(path, value, 0).append(inner), number, /*is_built_in=*/true,
              /*is_rigid=*/false);
        }
      }
    } else if (parts_of(value).empty() && !fixed.contains(name, is_fixed_by_default(model, name))) {
      const bool is_whole = model.space() == Space::discrete && is_fixed_by_default(model, name);
      add(path, value, /*is_built_in=*/true, is_whole || name == "lower" || name == "upper");
    }
  }
}

const FreeParameters::Slot& FreeParameters::owner(std::size_t number) const {
  return *(std::ranges::upper_bound(slots_, number, {}, &Slot::first) - 1);
}

std::string_view FreeParameters::name(std::size_t number) const {
  const std::string_view path = owner(number).path;
  return path.substr(path.rfind('.') + 1);
}

ParameterValue FreeParameters::Slot::filled(const double* numbers, double implied) const {
  if (given.kind() == ValueKind::number) {
    return numbers[first];
  }
  if (given.kind() == ValueKind::vector) {
    Numbers list(numbers + first, numbers + first + count);
    if (remainder) {
      list.insert(list.begin() + static_cast<Index>(*remainder), implied);
    }
    return list;
  }
  const double* next = numbers + first;
  return symmetric_matrix(std::ssize(given.matrix()), [&](Index i, Index j) {
    return i == j && has_unit_diagonal ? implied : *next++;
  });
}

Parameters FreeParameters::values(const Numbers& numbers) const {
  Parameters all;
  for (const Slot& slot : slots_) {
    const double others = slot.remainder
                              ? std::accumulate(numbers.data() + slot.first,
                                                numbers.data() + slot.first + slot.count, 0.0)
                              : 0;
    all[slot.path] = slot.filled(numbers.data(), 1 - others);
  }
  return all;
}

Parameters FreeParameters::std_errors(const Matrix& covariance) const {
  Numbers errors(start_.size(), not_a_number);
  for (std::size_t i = 0; i < covariance.size(); ++i) {
    errors[i] = std::sqrt(covariance[i][i]);
  }
  Parameters all;
  for (const Slot& slot : slots_) {
    double of_sum = 0;
    for (std::size_t i = slot.first;
         slot.remainder && !covariance.empty() && i < slot.first + slot.count; ++i) {
      for (std::size_t j = slot.first; j < slot.first + slot.count; ++j) {
        of_sum += std::isnan(covariance[i][j]) ? 0 : covariance[i][j];
      }
    }
    all[slot.path] = slot.filled(errors.data(), of_sum > 0 ? std::sqrt(of_sum) : not_a_number);
  }
  return all;
}

AnyDistribution FreeParameters::rebuilt(const AnyDistribution& old, const std::string& prefix,
                                        const Parameters& changes) const {
  const auto has_changes = [&](const std::string& start) {
    const auto next = changes.lower_bound(start);
    return next != changes.end() && next->first.starts_with(start);
  };
  if (!has_changes(prefix)) {
    return old;
  }
  const Model& model = Access::model(old);
  Arguments arguments = model.arguments();
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string path = prefix + std::string(model.family().parameters[i].name);
    ParameterValue& value = arguments[i];
    std::vector<AnyDistribution> parts;
    for (const AnyDistribution& part : parts_of(value)) {
      parts.push_back(rebuilt(part, inside(path, value, parts.size()), changes));
    }
    if (value.kind() == ValueKind::copula) {
      Parameters own = value.copula().get_parameters();
      for (auto& [name, inner] : own) {
        const auto found = changes.find(inside(path, value, 0) + name);
        inner = found != changes.end() ? found->second : inner;
      }
      value = value.copula().with_parameters(own);
    } else if (!parts.empty()) {
      value = value.kind() == ValueKind::distributions ? ParameterValue(parts) : parts[0];
    } else if (changes.contains(path)) {
      value = changes.at(path);
    }
  }
  return model.family().make(arguments);
}

std::optional<AnyDistribution> FreeParameters::build(const Numbers& numbers) {
  Parameters changes = values(numbers);
  try {
    if (!last_) {
      changes.insert(given_.begin(), given_.end());
      return builder_(changes);
    }
    for (const Slot& slot : slots_) {
      if (std::equal(numbers.data() + slot.first, numbers.data() + slot.first + slot.count,
                     last_numbers_.data() + slot.first)) {
        changes.erase(slot.path);
      }
    }
    last_ = rebuilt(*last_, "", changes);
    last_numbers_ = numbers;
    return last_;
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

}  // namespace relent::detail::inline fit
