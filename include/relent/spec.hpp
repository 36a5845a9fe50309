#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "relent/any_distribution.hpp"
#include "relent/side.hpp"

namespace relent {

/// Reads a spec such as "gamma(2.5, scale=2)". "@FILE" reads the text from a file.
AnyDistribution parse_distribution(std::string_view text);

/// Reads a spec, or a list of them such as "[normal, gamma(2)]", or "@FILE" that holds either.
Side parse_side(std::string_view text);

/// A family that a spec can name.
struct FamilyDescription {
  std::string name{};
  /// Its parameters in order, with their defaults: "gamma(a, loc=0, scale=1)".
  std::string signature{};
  std::vector<std::string> aliases{};
};

/// The built-in ones.
std::vector<FamilyDescription> families();

}  // namespace relent
