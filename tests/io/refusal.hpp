#pragma once

#include <string>
#include <string_view>

#include "relent/spec.hpp"
#include "support/checks.hpp"

namespace relent::test {

/// The message with which `parse` refuses the text, or "accepted".
template <class Result = Side>
std::string refusal(std::string_view text, Result (*parse)(std::string_view) = parse_side) {
  return refusal_of([&] { parse(text); });
}

}  // namespace relent::test
