// Prints the man page, from the descriptions that also make the help.
#include <iostream>
#include <relent/version.hpp>

#include "program.hpp"

namespace {

using namespace relent::cli;

/// Escapes `text` as lines of roff.
std::string escaped(std::string_view text) {
  std::string out = "\\&";
  for (const char each : text) {
    out += each == '-'    ? "\\-"
           : each == '\'' ? "\\(aq"
           : each == '\\' ? "\\e"
           : each == '\n' ? "\n.br\n\\&"
                          : std::string(1, each);
  }
  return out + '\n';
}

void print_command(const Command& command) {
  std::cout << ".SS " << escaped(usage_line(command)) << escaped(command.summary + ".");
  for (const Parameter& parameter : command.parameters) {
    if (!parameter.help.empty()) {
      std::cout << ".TP\n.B " << escaped(parameter.name + " " + parameter.value)
                << escaped(parameter.help);
    }
  }
  std::cout << ".PP\nExamples:\n.IP\n.EX\n";
  for (const std::string& example : command.examples) {
    std::cout << escaped("relent " + command.name + " " + example);
  }
  std::cout << ".EE\n";
}

}  // namespace

int main() {
  std::cout << R"(.TH RELENT 1 "" "relent )" << relent::version() << R"("
.SH NAME
relent \- divergences between probability distributions
.SH SYNOPSIS
.B relent
.I COMMAND
.RI [ ARGUMENTS ]
.SH DESCRIPTION
A distribution is written as a call with SciPy's parameters, such as
.BR gamma(2.5,\ scale=2) .
.B relent describe
lists the families.
.B relent\-mpi
takes the same arguments, and shares the work among the ranks that
.BR mpirun (1)
starts.
.SH COMMANDS
)";
  for (const Command& command : all_commands()) {
    print_command(command);
  }
  std::cout << R"(.SH EXIT STATUS
0 for a result, an infinite one included; 2 for bad input; 130 after an interrupt; otherwise 1.
.SH ENVIRONMENT
.TP
.B OMP_NUM_THREADS
The default number of threads.
)";
}
