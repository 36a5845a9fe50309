#include "output.hpp"

#include <unistd.h>

#include <cstdio>
#include <string>

#include "process.hpp"

namespace relent::cli {
namespace {

bool discarding = false;

detail::OutputFile open_output(std::string_view path) {
  if (path == "-" && !discarding) {
    return {STDOUT_FILENO, "standard output"};
  }
  return detail::OutputFile(discarding ? "/dev/null" : std::string(path), remove_on_signal);
}

}  // namespace

void discard_output(bool on) { discarding = on; }

Output::Output(std::string_view path) : file_(open_output(path)) {}

std::ostringstream text_stream() {
  std::ostringstream stream;
  stream.exceptions(std::ios::badbit);
  return stream;
}

void print(std::string_view text) { Output("-").write(text); }

void report(std::string_view message) {
  if (discarding) {
    return;
  }
  static_cast<void>(
      std::fprintf(stderr, "relent: %.*s\n", static_cast<int>(message.size()), message.data()));
}

}  // namespace relent::cli
