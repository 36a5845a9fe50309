#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "relent/types.hpp"
#include "tables/messages.hpp"

// Numbers as the command line reads and writes them.
namespace relent::cli {

using tables::quote;

/// Reads a number in any form that a spec allows, such as -1.5, 1_000 or inf.
double parse_real(std::string_view text);

/// Reads a whole number from 1 to limits::samples, in any form that a spec allows, such as 1e6.
Index parse_samples(std::string_view text);
Index parse_threads(std::string_view text);       ///< A whole number from 1 to limits::threads.
Index parse_repeats(std::string_view text);       ///< A whole number from 1 to limits::repeats.
std::uint64_t parse_seed(std::string_view text);  ///< Below 2^64 in plain digits, else below 2^53.

/// Reads a number that is finite and not negative.
double parse_tolerance(std::string_view text);

/// Whether `path`, in any letter case, ends in `extension`, which is lower case with its dot.
bool has_extension(std::string_view path, std::string_view extension);

/// Writes the fewest digits that read back as `value`. A whole number below 1e18 has no exponent.
void append_number(std::string& out, double value);
std::string to_text(double value);  ///< The shortest text that reads back as `value`.

}  // namespace relent::cli
