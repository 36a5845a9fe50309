#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "command.hpp"
#include "relent/estimate.hpp"

// Operands that may be sample files.
namespace relent::cli {

/// What a command has to tell about the sample files that it read.
struct FileReport {
  /// Such as "P is 'a.csv', with 20 rows", or empty without files.
  std::string description{};
  std::vector<Warning> warnings{};

  /// Returns what `action` does. If that refuses the samples, the message names their files.
  template <class Action>
  [[nodiscard]] auto naming_files(Action action) const {
    return description.empty() ? action() : blaming(description, action);
  }
};

struct Sides {
  Side p;
  Side q;
  FileReport files;
};

/// Whether P or Q is one.
bool has_sample_file(const Arguments& arguments);

/// P and Q, with any --columns.
Sides read_sides(const Arguments& arguments);

/// For an operand that cannot be a sample file.
AnyDistribution parse_spec_operand(std::string_view text);

/// FILE, with any --columns.
Sample read_sample(const Arguments& arguments, FileReport& report);

}  // namespace relent::cli
