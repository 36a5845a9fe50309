#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "relent/spec.hpp"

namespace relent::testing {

/// The message with which `parse` refuses the text, or "accepted".
template <class Result = Side>
std::string refusal(std::string_view text, Result (*parse)(std::string_view) = parse_side) {
  try {
    parse(text);
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace relent::testing
