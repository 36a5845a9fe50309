#pragma once

#include <string>
#include <vector>

#include "command.hpp"

namespace relent::cli {

std::vector<Command> all_commands();

/// Runs the command line `words` and returns the exit status. Under MPI every rank calls it, and
/// only rank 0 writes anything.
int run_program(const std::vector<std::string>& words, Team* team);

}  // namespace relent::cli
