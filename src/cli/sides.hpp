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
Sides read_sides(const Arguments& arguments, bool keeps_text = false);

/// Parses an operand that must be a distribution, with a hint if it is a path.
AnyDistribution parse_spec_operand(std::string_view text);

/// Reads the operand FILE, and adds the file to `report`.
Sample read_sample(const Arguments& arguments, FileReport& report);

/// The operand FILE as a distribution, or nothing if it is a sample file.
std::optional<AnyDistribution> read_spec_unless_file(const Arguments& arguments);

/// Reads a file: first the data, and then the columns that each of `options`
/// names.
std::vector<Sample> read_parts(std::string_view operand, const Arguments& arguments,
                               const std::vector<std::string>& options, FileReport& report,
                               bool keeps_text = true);

Sample rows_of(const Sample& sample, const std::vector<Index>& rows);

}  // namespace relent::cli
