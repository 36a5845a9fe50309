#include "support/layer_cases.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "support/reference_table.hpp"

namespace relent::test {
namespace {

using Json = nlohmann::json;

template <class Read>
auto each_of(const Json& list, const Read& read) {
  std::vector<decltype(read(list))> items;
  for (const Json& item : list) {
    items.push_back(read(item));
  }
  return items;
}

Json section(const std::string& name) {
  const std::string path = reference_path("layers.json");
  std::ifstream file(path);
  if (!file) {
    throw std::runtime_error("cannot read " + path);
  }
  return Json::parse(file).at(name);
}

Tensor tensor_of(const Json& json) {
  if (json.is_number()) {
    return full({}, json.get<double>(), DType::float64);
  }
  return Tensor(json.at("data").get<std::vector<double>>(), json.at("shape").get<Shape>(),
                DType::float64);
}

NamedTensors tensors_of(const Json& json) {
  NamedTensors tensors;
  for (const auto& item : json.items()) {
    tensors[item.key()] = tensor_of(item.value());
  }
  return tensors;
}

Tolerance tolerance_of(const Json& json) { return {json.at("rtol"), json.at("atol")}; }

double number_of(const Json& json) {
  return json.is_boolean() ? static_cast<double>(json.get<bool>()) : json.get<double>();
}

CaseArguments arguments_of(const Json& json) {
  CaseArguments args;
  for (const auto& item : json.items()) {
    if (item.value().is_string()) {
      args.texts[item.key()] = item.value();
    } else {
      args.numbers[item.key()] = each_of(item.value(), number_of);
    }
  }
  return args;
}

LayerRecipe recipe_of(const Json& json) {
  return {json.at("type"), arguments_of(json.at("args")), tensors_of(json.at("params"))};
}

OptimizerStep step_of(const Json& json) {
  return {tensor_of(json.at("loss")), tensor_of(json.at("grad")), tensor_of(json.at("w"))};
}

}  // namespace

void check_close(const Tensor& got, const Tensor& expected, const Tolerance& tolerance) {
  REQUIRE(got.shape() == expected.shape());
  const std::vector<double> values = got.values();
  const std::vector<double> right = expected.values();
  for (std::size_t i = 0; i < values.size(); ++i) {
    INFO("element ", i, " is ", values[i], " and should be ", right[i]);
    CHECK(std::abs(values[i] - right[i]) <= tolerance.atol + tolerance.rtol * std::abs(right[i]));
  }
}

double CaseArguments::number(const std::string& name, double otherwise) const {
  return numbers.contains(name) ? numbers.at(name).at(0) : otherwise;
}

Index CaseArguments::whole(const std::string& name) const {
  return static_cast<Index>(numbers.at(name).at(0));
}

bool CaseArguments::flag(const std::string& name, bool otherwise) const {
  return number(name, otherwise ? 1 : 0) != 0;
}

std::string CaseArguments::text(const std::string& name, const std::string& otherwise) const {
  return texts.contains(name) ? texts.at(name) : otherwise;
}

std::vector<LayerCase> read_layer_cases() {
  return each_of(section("layers"), [](const Json& json) {
    return LayerCase{.name = json.at("name"),
                     .layer = recipe_of(json),
                     .input = tensor_of(json.at("input")),
                     .output = tensor_of(json.at("output")),
                     .upstream = tensor_of(json.at("upstream")),
                     .grads = tensors_of(json.at("grads")),
                     .tol = tolerance_of(json.at("tol"))};
  });
}

std::vector<DivergenceCase> read_divergence_cases() {
  return each_of(section("divergences"), [](const Json& json) {
    return DivergenceCase{.name = json.at("name"),
                          .type = json.at("type"),
                          .args = arguments_of(json.at("args")),
                          .layers = each_of(json.at("layers"), recipe_of),
                          .value = tensor_of(json.at("value")),
                          .value_tol = tolerance_of(json.at("value_tol")),
                          .grads = each_of(json.at("grads"), tensors_of),
                          .tol = tolerance_of(json.at("tol"))};
  });
}

std::vector<OptimizerCase> read_optimizer_cases() {
  return each_of(section("optimizers"), [](const Json& json) {
    return OptimizerCase{.name = json.at("name"),
                         .type = json.at("type"),
                         .args = arguments_of(json.at("args")),
                         .a = tensor_of(json.at("A")),
                         .b = tensor_of(json.at("b")),
                         .w0 = tensor_of(json.at("w0")),
                         .steps = each_of(json.at("steps"), step_of),
                         .tol = tolerance_of(json.at("tol"))};
  });
}

}  // namespace relent::test
