#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "description.hpp"
#include "fitted.hpp"
#include "relent/estimate.hpp"
#include "relent/spec.hpp"
#include "relent/study.hpp"

// All that --json prints. Each function returns one line.
namespace relent::cli {

std::string to_json(std::string_view name, const Estimate& estimate,
                    const std::vector<Warning>& file_warnings);
std::string to_json(const Divergence& divergence, const Study& study);
std::string to_json(const std::vector<Fitted>& fits);
std::string to_json(const Description& description);
std::string to_json(const std::vector<FamilyDescription>& all);

}  // namespace relent::cli
