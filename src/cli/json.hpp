#pragma once

#include <string>
#include <vector>

#include "description.hpp"
#include "relent/estimate.hpp"
#include "relent/spec.hpp"
#include "relent/study.hpp"

// All that --json prints, each as one line. They are together because nlohmann-json is slow to
// compile.
namespace relent::cli {

std::string to_json(const Divergence& divergence, const Estimate& estimate);
std::string to_json(const Divergence& divergence, const Study& study);
std::string to_json(const Description& description);
std::string to_json(const std::vector<FamilyDescription>& all);

}  // namespace relent::cli
