#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "command.hpp"
#include "relent/estimate.hpp"
#include "tables/sample_file.hpp"

// Operands that may be sample files.
namespace relent::cli {

/// What a command has to tell about the sample files that it read.
struct FileReport {
  /// Names the files, as in "P is 'a.csv', with 20 rows". Empty if no file was read.
  std::string description{};
  std::vector<Warning> warnings{};
  std::string source{};  ///< The last file, as messages name it.

  /// Returns `action()`. If that throws std::invalid_argument, the message names the files.
  template <class Action>
  [[nodiscard]] auto with_file_context(Action action) const {
    return description.empty() ? action() : with_context(description, action);
  }
};

/// A divergence's operands P and Q, each a distribution or a sample.
struct Sides {
  Side p;
  Side q;
  FileReport files;  ///< Describes those of P and Q that are sample files.
};

/// Puts the options of every command that reads a sample file after a command's operands.
std::vector<Parameter> with_file_options(std::vector<Parameter> parameters);

/// Whether the operand P or Q is a sample file.
bool has_sample_file(const Arguments& arguments);

/// Reads the operands P and Q, and applies the options for files to those that are sample files.
Sides read_sides(const Arguments& arguments);

/// Parses an operand that must be a distribution, with a hint if it is a path.
AnyDistribution parse_spec_operand(std::string_view text);

/// Reads the operand FILE, and adds the file to `report`.
Sample read_sample(const Arguments& arguments, FileReport& report);

}  // namespace relent::cli
