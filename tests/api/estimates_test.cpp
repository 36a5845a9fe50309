#include <doctest/doctest.h>

#include <cmath>
#include <numbers>
#include <relent/relent.hpp>
#include <sstream>

namespace {

using namespace relent;
using doctest::Approx;
using Numbers = std::vector<double>;

bool go_on(const Progress& progress) { return progress.fraction <= 1; }

std::string printed(const auto& subject) {
  std::ostringstream text;
  text << subject;
  return text.str();
}

bool is_svg(const std::string& text) { return text.find("</svg>") != std::string::npos; }

TEST_CASE("each divergence between two coins") {
  const auto between = [](const Divergence& divergence) {
    return estimate(divergence, Categorical({0.2, 0.8}), Categorical({0.8, 0.2})).value();
  };
  const double kl = 0.6 * std::log(4);
  CHECK(between(Divergence::kl()) == Approx(kl));
  CHECK(between(Divergence::js()) == Approx(0.2 * std::log(0.4) + 0.8 * std::log(1.6)));
  CHECK(between(Divergence::js(0)) == Approx(kl));
  CHECK(between(Divergence::geometric_js()) == Approx(kl / 2 + std::log(0.8)));
  CHECK(between(Divergence::geometric_js(1)) == Approx(kl));
  CHECK(between(Divergence::hellinger2()) == Approx(0.2));
  CHECK(between(Divergence::tv()) == Approx(0.6));
  CHECK(between(Divergence::chi2()) == Approx(2.25));
  CHECK(between(Divergence::renyi()) == Approx(-2 * std::log(0.8)));
  CHECK(between(Divergence::renyi(2)) == Approx(std::log(3.25)));
  CHECK(between(Divergence::f_divergence("mine", [](double r) { return r * std::exp(r); })) ==
        Approx(kl));
  CHECK(Divergence::named("js", 0.3).alpha() == 0.3);
  for (const std::string_view name : Divergence::names()) {
    CHECK(Divergence::named(name).name() == name);
  }
}

TEST_CASE("the names of methods and reductions") {
  for (const auto& each : std::map<std::string, Method>{{"auto", Method::automatic},
                                                        {"exact", Method::exact},
                                                        {"quadrature", Method::quadrature},
                                                        {"mc", Method::mc},
                                                        {"cv", Method::cv},
                                                        {"qmc", Method::qmc},
                                                        {"importance", Method::importance},
                                                        {"knn", Method::knn},
                                                        {"knn-textbook", Method::knn_textbook},
                                                        {"counts", Method::counts}}) {
    CHECK(to_string(each.second) == each.first);
    CHECK(parse_method(each.first) == each.second);
  }
  CHECK(to_string(Method::mixed) == "mixed");
  CHECK(to_string(Reduction::sum) == "sum");
  CHECK(parse_reduction("mean") == Reduction::mean);
}

TEST_CASE("an estimate with every option") {
  const EstimateOptions options{.method = Method::importance,
                                .n_samples = 1'000'000,
                                .seed = 7,
                                .threads = 2,
                                .reduction = Reduction::mean,
                                .rtol = 0.02,
                                .atol = 1e-9,
                                .proposal = Cauchy(),
                                .progress = ProgressCallback(go_on),
                                .neighbors = std::nullopt,
                                .team = static_cast<Team*>(nullptr)};
  const Estimate result = kl_divergence(Normal(1), Normal(), options);
  CHECK(std::abs(result.value() - 0.5) < 6 * result.std_error());
  CHECK(result.interval().upper - result.interval().lower <= 0.04 * result.value());
  CHECK(result.method() == Method::importance);
  CHECK(result.reduction() == Reduction::mean);
  CHECK(result.n_samples() <= 1'000'000);
  CHECK(result.seed() == 7);
  static_assert(std::is_invocable_r_v<Index, decltype(&Team::rank), const Team&>);
  static_assert(std::is_invocable_r_v<Index, decltype(&Team::size), const Team&>);
}

TEST_CASE("lists") {
  const Side list = parse_side("[normal(1), normal(2)]");
  CHECK(list.is_list());
  CHECK(list.distributions().size() == 2);
  CHECK_FALSE(list.sample());
  CHECK(kl_divergence(std::vector{Normal(1), Normal(2)}, Normal()).value() == 2.5);
  const Estimate each = kl_divergence(list, {Normal(), Uniform()}, {.reduction = Reduction::none});
  CHECK(each.values() == Numbers{0.5, HUGE_VAL});
  CHECK(each.std_errors() == Numbers{0, 0});
  CHECK(each.intervals()[0] == Interval{0.5, 0.5});
  CHECK_THROWS(static_cast<void>(each.value()));
  const Warning wanted{.code = "support_mismatch", .message = "", .pair = 1};
  CHECK(each.warnings().at(0).code == wanted.code);
  CHECK(each.warnings().at(0).pair == wanted.pair);
  CHECK(printed(each).find(each.warnings().at(0).message) != std::string::npos);
}

TEST_CASE("UQpy's functions") {
  CHECK(gaussian_kullback_leibler_divergence(Numbers{1, 2}, Numbers{1}, Numbers{0}, Numbers{1})
            .value() == Approx(2.5));
  CHECK(
      geometric_jensen_shannon_divergence(Numbers{2}, Numbers{1}, Numbers{0}, Numbers{1}).value() ==
      Approx(0.5));
  const MCKullbackLeiblerOptions kl{
      .n_samples = 10, .reduction = Reduction::mean, .seed = 1, .threads = 1};
  CHECK(mc_kullback_leibler_divergence(Uniform(), Uniform(0, 2), kl).value() ==
        Approx(std::numbers::ln2));
  const GeneralizedJensenShannonOptions js{
      .n_samples = 10, .alpha = 0.5, .reduction = Reduction::mean, .seed = 1, .threads = 1};
  CHECK(generalized_jensen_shannon_divergence(Uniform(), Uniform(5), js).value() ==
        Approx(std::numbers::ln2));
  CHECK(mc_kullback_leibler_divergence(Normal(), Laplace()).n_samples() == 1000);
  CHECK(generalized_jensen_shannon_divergence(Normal(), Laplace()).n_samples() == 1000);
}

TEST_CASE("samples") {
  const Sample table({1, 2, 3, 4, 5, 6}, 2);
  CHECK(table.size() == 3);
  CHECK(table.dimension() == 2);
  CHECK(Side(table).sample()->values()[3] == 4);
  const Sample draws(Normal(1).rvs(4000, 1));
  CHECK(std::abs(kl_divergence(draws, Normal(), {.seed = 1}).value() - 0.5) < 0.15);
  CHECK(std::abs(entropy(draws, {.method = Method::knn_textbook, .neighbors = 3}).value() -
                 Normal().entropy()) < 0.15);
  CHECK(entropy(Sample(Binomial(1, 0.5).rvs(4000, 1))).method() == Method::counts);

  const DensityPlotOptions options{.title = "Loads", .x_label = "kN", .range_of_samples = true};
  CHECK(to_svg({{"data", draws}, {"fit", Normal(1)}}, options).find("kN") != std::string::npos);
  CHECK(is_svg(to_svg({{"p", Normal()}})));
}

TEST_CASE("a study") {
  const StudyMethod::Function biased = [](Index n_samples, std::uint64_t /*seed*/) {
    return Trial{.value = 0.5 + 1 / static_cast<double>(n_samples), .interval = Interval{0, 1}};
  };
  const StudyOptions options{.methods = {{"mine", biased}, Method::mc},
                             .repeats = 3,
                             .n_samples = 256,
                             .seed = 5,
                             .threads = 2,
                             .proposal = std::nullopt,
                             .progress = go_on,
                             .team = nullptr};
  CHECK(options.methods[0].function()(2, 0).value == 1);
  CHECK(options.methods[1].name() == "mc");
  CHECK(options.methods[1].method() == Method::mc);

  const StudyRow row{.method = "mine",
                     .n_samples = 64,
                     .bias = 1.0 / 64,
                     .rmse = 1.0 / 64,
                     .coverage = 1,
                     .seconds = 0};
  const Study wanted{.title = "kl of normal(loc=1, scale=1) from normal(loc=0, scale=1)",
                     .reference = kl_divergence(Normal(1), Normal()),
                     .rows = {row},
                     .rates = {StudyRate{.method = "mine", .rate = -1}},
                     .repeats = 3,
                     .seed = 5,
                     .warnings = {}};
  const Study got = study(Divergence::kl(), Normal(1), Normal(), options);
  CHECK(got.title == wanted.title);
  CHECK(got.reference.value() == wanted.reference.value());
  CHECK(got.rows.at(0).method == row.method);
  CHECK(got.rows.at(0).n_samples == row.n_samples);
  CHECK(got.rows.at(0).bias == Approx(row.bias));
  CHECK(got.rows.at(0).rmse == Approx(row.rmse));
  CHECK(got.rows.at(0).coverage == row.coverage);
  CHECK(got.rates.at(0).rate.value_or(0) == Approx(*wanted.rates[0].rate));
  CHECK(got.repeats == wanted.repeats);
  CHECK(got.seed == wanted.seed);
  CHECK(printed(got).find("mine") != std::string::npos);
  CHECK(is_svg(to_svg(got)));
}

}  // namespace
