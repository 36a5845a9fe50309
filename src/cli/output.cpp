#include "output.hpp"

#include <unistd.h>

#include <cstdio>
#include <string>

#include "process.hpp"

namespace relent::cli {

Output::Output(std::string_view path)
    : file_(path == "-" ? detail::OutputFile(STDOUT_FILENO, "standard output")
                        : detail::OutputFile(std::string(path), remove_on_signal)) {}

void print(std::string_view text) { Output("-").write(text); }

void report(std::string_view message) {
  static_cast<void>(
      std::fprintf(stderr, "relent: %.*s\n", static_cast<int>(message.size()), message.data()));
}

}  // namespace relent::cli
