#pragma once

#include <string_view>
#include <vector>

// Lets the command line read its arguments as specs are read. It is not part of the interface.
namespace relent::detail {
inline namespace spec {

/// Reads a number as a spec writes it: "-1.5", "1e6", "1_000" or "inf".
double parse_number(std::string_view text);

/// Reads the coordinates of a point: a number, or a list of them such as "[1, 2]".
std::vector<double> parse_point(std::string_view text);

}  // namespace spec
}  // namespace relent::detail
