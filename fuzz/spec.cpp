#include "relent/spec.hpp"

#include <string>

#include "fuzz.hpp"
#include "relent/detail/arguments.hpp"
#include "relent/fit.hpp"

namespace relent::fuzz {

void run(std::string_view bytes) {
  // That would read any file on the machine.
  if (bytes.starts_with('@')) {
    return;
  }
  std::vector<AnyDistribution> distributions;
  accepts([&] { distributions = parse_side(bytes).distributions(); });
  accepts([&] { detail::parse_point(bytes); });
  accepts([&] { distributions.push_back(parse_fit(bytes, Sample({0, 1, 2, 3}, 2)).start); });
  for (const AnyDistribution& distribution : distributions) {
    const std::string spec = distribution.spec();
    require(parse_distribution(spec).spec() == spec, "a printed spec reads back the same");
  }
}

}  // namespace relent::fuzz
