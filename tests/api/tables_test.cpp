#include <doctest/doctest.h>

#include <cmath>
#include <relent/relent.hpp>
#include <sstream>

namespace {

using namespace relent;
using doctest::Approx;

template <class Result>
std::string printed(const Result& result) {
  std::ostringstream text;
  text << result;
  return text.str();
}

TEST_CASE("compare") {
  const Sample p(Normal(1).rvs(300, 1), 1, {.names = {"load"}});
  const CompareOptions options{.divergence = Divergence::tv(), .estimate = {.seed = 1}};
  const Comparison result = compare(p, Normal(), options);
  const EstimateWithPValue& joint = result.joint;
  const ColumnEstimate& column = result.columns.at(0);
  CHECK(joint.value() == Approx(0.383).epsilon(0.1));
  CHECK(joint.p_value() < 1e-6);
  CHECK(column.name == "load");
  CHECK(column.adjusted_p_value == column.estimate.p_value());
  CHECK(printed(result) == printed(joint) + "\n\n" + printed(result.columns));
  CHECK(to_svg(result, p, Normal()).find("load") != std::string::npos);
}

TEST_CASE("mutual information, and the entropy of a distribution") {
  const MultivariateNormal joint({0, 0}, {{1, 0.6}, {0.6, 1}});
  const Coordinates parts{.x = {0}, .y = {1}, .given = {}};
  const MutualInformationOptions options{
      .divergence = Divergence::kl(), .given = {}, .estimate = {.seed = 1}};
  CHECK(mutual_information(joint, parts, options).value() == Approx(-std::log(0.8)));
  CHECK(entropy(joint).value() == joint.entropy());
  CHECK(study_mutual_information(joint, parts,
                                 {.methods = {Method::knn}, .repeats = 2, .n_samples = 64})
            .rows.size() == 1);

  const Sample x(Normal().rvs(200, 1));
  const Sample y(Normal().rvs(200, 2));
  CHECK(mutual_information(x, y, options).p_value() > 1e-4);
  CHECK(mutual_information_by_column(x, y).at(0).estimate.value() ==
        mutual_information(x, y).value());
}

}  // namespace
