#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "support/scratch_folder.hpp"

namespace relent::test {

using Words = std::vector<std::string>;

struct Outcome {
  /// The exit status, or minus the number of the signal that ended the program.
  int status = 0;
  std::string out;
  std::string err;
};

/// The real command line, running. `shell` may wrap it in limits or redirections; there it is "$@".
class Program {
 public:
  explicit Program(const Words& arguments, const std::string& shell = R"(exec "$@")");
  void send_signal(int number) const;
  Outcome finish();

 private:
  ScratchFolder streams_;
  pid_t process_ = 0;
};

/// Checks that the program succeeds in silence on stderr, and returns its stdout.
std::string output_of(const Words& arguments);

/// Checks for status 2, nothing on stdout, and `cause` within the message.
void check_refused(const Words& arguments, const std::string& cause);

bool contains(const std::string& text, const std::string& part);

/// The number on each line.
std::vector<double> numbers_in(const std::string& lines);

}  // namespace relent::test
