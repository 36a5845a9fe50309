#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <utility>
#include <vector>

#include "relent/estimate.hpp"

// The module relent._core, whose signatures are in _core.pyi. The Python package checks and shapes
// every argument, so arrays arrive here contiguous and in the right type.
namespace relent::python {

namespace nb = nanobind;

using InArray = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;
using OutArray = nb::ndarray<nb::numpy, double>;

inline Values values_of(const InArray& array) { return {array.data(), array.size()}; }

inline std::vector<double> copy_of(const InArray& array) {
  return {array.data(), array.data() + array.size()};
}

using WarningFields = std::tuple<std::string, std::string, std::optional<Index>>;

inline std::vector<WarningFields> fields_of(const std::vector<Warning>& warnings) {
  std::vector<WarningFields> fields;
  fields.reserve(warnings.size());
  for (const Warning& warning : warnings) {
    fields.emplace_back(warning.code, warning.message, warning.pair);
  }
  return fields;
}

/// A flat NumPy array that takes over the vector's memory.
inline OutArray to_array(std::vector<double> values) {
  auto* const owned = new std::vector(std::move(values));
  const nb::capsule owner(
      owned, [](void* vector) noexcept { delete static_cast<std::vector<double>*>(vector); });
  return OutArray(owned->data(), {owned->size()}, owner);
}

void bind_distributions(nb::module_& core);
void bind_callbacks(nb::module_& core);
void bind_estimates(nb::module_& core);
void bind_tabular(nb::module_& core);
void bind_tensors(nb::module_& core);

}  // namespace relent::python
