#pragma once

#include <nlohmann/json.hpp>

#include "program.hpp"

namespace relent::test {

inline nlohmann::json json_of(Words arguments) {
  arguments.emplace_back("--json");
  return nlohmann::json::parse(output_of(arguments));
}

}  // namespace relent::test
