#include <algorithm>

#include "api/columns.hpp"
#include "core/checks.hpp"
#include "core/text.hpp"
#include "distributions/model/sample.hpp"
#include "relent/plot.hpp"

namespace relent {

std::string to_svg(const Comparison& comparison, const Side& p, const Side& q) {
  using namespace detail;
  const BySource<Sample> samples = comparable_samples(p, q, comparison.joint.seed());
  if (samples[Source::p].dimension() != std::ssize(comparison.columns)) {
    refuse("a plot of a comparison needs the sides that were compared");
  }
  const std::vector<Index> order = largest_first(comparison.columns);
  const Index count =
      std::clamp<Index>(std::ranges::count_if(comparison.columns, is_significant), 1, 6);
  // The size of a plot of two series.
  constexpr Index panel_width = 800;
  constexpr Index panel_height = 460;
  const Index across = std::min<Index>(count, 2);
  std::string body;
  for (Index i = 0; i < count; ++i) {
    const ColumnEstimate& column = comparison.columns[order[i]];
    const auto numbers = [&](Source source) {
      return Sample(column_of(samples[source], order[i]), 1,
                    {.weights = options_of(samples[source]).weights});
    };
    std::string label;
    Index code = 0;
    for (const std::string& category : samples[Source::p].categories(order[i])) {
      label += (code == 0 ? "" : ", ") + std::to_string(code) + ": " + category;
      ++code;
    }
    body += "<g transform=\"translate(" + std::to_string(i % across * panel_width) + " " +
            std::to_string(i / across * panel_height) + ")\">\n" +
            to_svg({{"P", numbers(Source::p)}, {"Q", numbers(Source::q)}},
                   {.title = column.name + ": " + format_rounded(column.estimate.value(), 2) +
                             ", adjusted p " + format_rounded(column.adjusted_p_value, 2),
                    .x_label = label.empty() ? column.name : label}) +
            "</g>\n";
  }
  const std::string width = std::to_string(across * panel_width);
  const std::string height = std::to_string((count + 1) / 2 * panel_height);
  return R"(<svg xmlns="http://www.w3.org/2000/svg" width=")" + width + R"(" height=")" + height +
         R"(" viewBox="0 0 )" + width + " " + height +
         "\">\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n" + body + "</svg>\n";
}

}  // namespace relent
