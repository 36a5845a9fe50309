#include <exception>
#include <new>
#include <stdexcept>
#include <system_error>

#include "command.hpp"
#include "output.hpp"
#include "process.hpp"

namespace {

using namespace relent::cli;

std::vector<Command> all_commands() {
  std::vector<Command> commands = divergence_commands();
  commands.insert(commands.end(),
                  {study_command(), eval_command(), describe_command(), sample_command()});
  return commands;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    prepare_process();
    dispatch(all_commands(), {argv + 1, argv + argc});
    return was_interrupted() ? exit_status::interrupted : exit_status::success;
  } catch (const std::invalid_argument& error) {
    report(error.what());
    return exit_status::bad_input;
  } catch (const std::system_error& error) {
    // A reader such as `head` that has had enough needs no telling.
    if (error.code() != std::errc::broken_pipe) {
      report(error.what());
    }
  } catch (const std::bad_alloc&) {
    report("out of memory");
  } catch (const std::exception& error) {
    report(error.what());
  }
  return exit_status::failure;
}
