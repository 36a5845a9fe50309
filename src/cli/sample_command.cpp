#include <algorithm>

#include "command.hpp"
#include "output.hpp"
#include "sample_formats.hpp"
#include "sides.hpp"
#include "values.hpp"

namespace relent::cli {
namespace {

// The library draws in blocks of this many points, so chunks of it give the numbers of one call.
constexpr Index chunk_points = 4096;

void run_sample(const Arguments& arguments) {
  const AnyDistribution distribution = arguments.get("SPEC", parse_spec_operand);
  const Index n_points = arguments.get("--samples", parse_samples);
  std::optional<std::uint64_t> seed = arguments.read("--seed", parse_seed);
  const std::string_view path =
      arguments.read("--output", [](std::string_view text) { return text; }).value_or("-");
  Output output = with_context("--output", [&] { return Output(path); });
  if (!seed) {
    seed = fresh_seed();
    report("seed " + std::to_string(*seed));
  }

  RandomStream stream(*seed);
  const SampleFormat format = sample_format_for(path);
  const Index dimension = distribution.dimension();
  output.write(format.header(n_points, dimension));
  for (Index left = n_points; left > 0; left -= chunk_points) {
    format.write_points(output, distribution.rvs(std::min(left, chunk_points), stream), dimension);
  }
  output.commit();
}

}  // namespace

Command sample_command() {
  return {
      .name = "sample",
      .summary = "Independent draws from a distribution, as CSV or .npy",
      .parameters = {{.name = "SPEC", .help = "A distribution, or @FILE", .required = true},
                     {"--samples", "N", "How many points, such as 1e6", true},
                     {"--seed", "S", "Repeats the draws (default: a fresh one, told on stderr)"},
                     {"--output", "FILE",
                      "NumPy's format for FILE.npy, otherwise CSV (default: standard output)"}},
      .examples = {"'beta(2, 5)' --samples 10 --seed 1",
                   "'gamma(2.5)' --samples 1e7 --output draws.npy"},
      .run = run_sample};
}

}  // namespace relent::cli
