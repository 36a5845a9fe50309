#include "distributions/baseclass/family.hpp"

#include "core/text.hpp"

namespace relent::detail {

std::vector<ParameterInfo> shapes_loc_scale(std::initializer_list<std::string_view> shapes) {
  std::vector<ParameterInfo> parameters;
  for (const std::string_view shape : shapes) {
    parameters.push_back({.name = shape});
  }
  parameters.push_back({"loc", 0});
  parameters.push_back({"scale", 1});
  return parameters;
}

std::string format_spec(const Family& family, const Arguments& arguments) {
  std::string text = std::string(family.name) + "(";
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    text += (i > 0 ? ", " : "") + std::string(family.parameters[i].name) + "=" +
            format_number(arguments[i]);
  }
  return text + ")";
}

}  // namespace relent::detail
