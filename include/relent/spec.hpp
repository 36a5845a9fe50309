#pragma once

#include <span>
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

/// Reads a number as a spec writes it: "-1.5", "1e6", "1_000" or "inf".
double parse_number(std::string_view text);

/// Reads the coordinates of a point: a number, or a list of them such as "[1, 2]".
std::vector<double> parse_point(std::string_view text);

/// A family that a spec can name.
struct FamilyDescription {
  std::string name{};
  /// Its parameters in order, with their defaults: "gamma(a, loc=0, scale=1)".
  std::string signature{};
  std::vector<std::string> aliases{};
};

std::vector<FamilyDescription> families();

/// The library's message for a misspelling, for a program that has names of its own:
/// "unknown command 'smaple'; did you mean 'sample'?". If none of `known` is near, it lists them.
std::string explain_unknown_name(std::string_view kind, std::string_view name,
                                 std::span<const std::string_view> known);

}  // namespace relent
