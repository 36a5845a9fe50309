// The command line under a cap on its memory.
#include <doctest/doctest.h>

#include <string>

#include "program.hpp"

namespace relent::test {
namespace {

Outcome under_cap(int kibibytes, const Words& arguments) {
  Outcome outcome =
      Program(arguments, "ulimit -v " + std::to_string(kibibytes) + R"(; exec "$@")").finish();
  // Where it cannot start a thread, GNU's OpenMP says so and exits with 1, but LLVM's aborts.
  if (outcome.err.starts_with("OMP: Error #34")) {
    outcome.status = 1;
  }
  return outcome;
}

std::string repeated(const std::string& item, int count) {
  std::string text = item;
  for (int i = 1; i < count; ++i) {
    text += item;
  }
  return text;
}

TEST_CASE("under any cap a command gives all its output, or a message and status 1") {
  ScratchFolder folder;
  const std::string list =
      "@" + folder.write("list.txt", "[" + repeated("normal(1, 3), ", 20'000) + "normal]");
  const std::string data = folder.path("data.csv");
  output_of({"sample", "gamma(3)", "--samples", "1e5", "--seed", "1", "--output", data});
  int least = 8192;
  while (under_cap(least, {"--version"}).status != 0) {
    least += 1024;
    REQUIRE(least < 1 << 20);
  }
  for (const Words& arguments :
       {Words{"kl", list, "normal", "--reduction", "none", "--seed", "1", "--threads", "1"},
        Words{"kl", list, "normal", "--reduction", "none", "--seed", "1", "--json", "--samples",
              "8", "--method", "mc", "--threads", "2"},
        Words{"entropy", data, "--seed", "1", "--threads", "2"}, Words{"fit", data, "gamma"}}) {
    const std::string whole = output_of(arguments);
    Outcome outcome{.status = 1, .out = "", .err = ""};
    for (int room = 256; outcome.status == 1 && room < 1 << 22; room += room / 4) {
      outcome = under_cap(least + room, arguments);
      INFO(arguments[0], " under ", least + room, " KiB: ", outcome.err);
      CHECK((outcome.status == 0 ? outcome.out == whole
                                 : outcome.status == 1 && !outcome.err.empty()));
    }
    CHECK(outcome.status == 0);
  }
}

}  // namespace
}  // namespace relent::test
