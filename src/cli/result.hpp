#pragma once

#include <sstream>

#include "command.hpp"
#include "json.hpp"
#include "output.hpp"

// What the commands that compute a divergence share.
namespace relent::cli {

/// The divergence of that name, with any --alpha.
Divergence read_divergence(std::string_view name, const Arguments& arguments);

/// Prints an Estimate or a Study: as JSON with --json, and otherwise as the library writes it.
template <class Result>
void print_result(const Arguments& arguments, const Divergence& divergence, const Result& result) {
  if (arguments.has("--json")) {
    print(to_json(divergence, result));
    return;
  }
  std::ostringstream text;
  text << result << '\n';
  print(text.view());
}

}  // namespace relent::cli
