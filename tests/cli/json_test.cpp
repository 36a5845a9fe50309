#include <doctest/doctest.h>

#include <cmath>

#include "json_of.hpp"
#include "relent/relent.hpp"

namespace relent::test {
namespace {

using nlohmann::json;

TEST_CASE("tolerances and a proposal reach the library") {
  const auto check = [](Words words, EstimateOptions options) {
    words.insert(words.begin(), {"kl", "laplace", "logistic", "--seed", "3"});
    options.seed = 3;
    const Estimate wanted = kl_divergence(Laplace(), Logistic(), options);
    const json got = json_of(words);
    CHECK(got["value"] == wanted.value());
    CHECK(got["n_samples"] == wanted.n_samples());
  };
  check({"--method", "mc", "--rtol", "0.02"}, {.method = Method::mc, .rtol = 0.02});
  check({"--method", "mc", "--atol", "2e-3"}, {.method = Method::mc, .atol = 2e-3});
  check({"--method", "importance", "--proposal", "cauchy", "--samples", "999"},
        {.method = Method::importance, .n_samples = 999, .proposal = Cauchy()});
}

TEST_CASE("a study has every field, with the library's bits") {
  const Study wanted =
      study(Divergence::js(0.3), Laplace(), Logistic(),
            {.methods = {Method::qmc, Method::mc}, .repeats = 5, .n_samples = 300, .seed = 2});
  const json got =
      json_of({"study", "js", "laplace", "logistic", "--alpha", "0.3", "--methods", "qmc, mc",
               "--repeats", "5", "--samples", "300", "--seed", "2", "--threads", "3"});
  CHECK(got["reference"] == wanted.reference.value());
  CHECK(got["reference_error"] == wanted.reference.std_error());
  CHECK(got["reference_method"] == "quadrature");
  CHECK(got["rates"]["mc"] == wanted.rates[1].rate.value_or(0));
  CHECK(got["seed"] == 2);
  REQUIRE(got["rows"].size() == 4);
  for (std::size_t i = 0; i < 4; ++i) {
    const StudyRow& row = wanted.rows[i];
    const double seconds = got["rows"][i]["seconds"];
    CHECK(seconds > 0);
    CHECK(got["rows"][i] == json{{"method", row.method},
                                 {"n_samples", row.n_samples},
                                 {"bias", row.bias},
                                 {"rmse", row.rmse},
                                 {"coverage", row.coverage.value_or(-1)},
                                 {"seconds", seconds}});
  }
}

TEST_CASE("an estimate has every field, with the library's bits") {
  const Estimate wanted = estimate(Divergence::js(0.3), Gamma(2.5), Lognormal(0.8),
                                   {.method = Method::mc, .n_samples = 20'000, .seed = 10});
  for (const char* const threads : {"1", "3"}) {
    CHECK(json_of({"js", "gamma(2.5)", "--alpha=.3", "lognormal(0.8)", "--method", "mc",
                   "--samples", "2e4", "--seed", "010", "--threads", threads}) ==
          json{{"divergence", "js"},
               {"value", wanted.value()},
               {"std_error", wanted.std_error()},
               {"interval", {wanted.interval().lower, wanted.interval().upper}},
               {"method", "mc"},
               {"n_samples", 20'000},
               {"seed", 10},
               {"warnings", json::array()}});
  }
}

TEST_CASE("the defaults give the right value, and the reported seed repeats the run") {
  const Words arguments{"kl", "gamma(a=2.5)", "lognormal(s=0.8)", "--method", "mc"};
  const json first = json_of(arguments);
  CHECK(first["n_samples"] == 1 << 20);
  CHECK(std::abs(first["value"].get<double>() - 0.43836857) < 6 * first["std_error"].get<double>());
  CHECK(first["seed"].get<std::uint64_t>() < std::uint64_t{1} << 53U);
  Words again = arguments;
  again.push_back("--seed=" + first["seed"].dump());
  CHECK(json_of(again) == first);
  CHECK(json_of({"kl", "normal", "normal", "--seed", "18446744073709551615"})["seed"].dump() ==
        "18446744073709551615");
}

TEST_CASE("lists reduce, and keep an item per pair with none") {
  ScratchFolder folder;
  const std::string list = "@" + folder.write("list.txt", "[normal(1),\n normal(2)]\n");
  CHECK(json_of({"kl", list, "normal"})["value"] == 2.5);
  CHECK(json_of({"kl", list, "normal", "--reduction", "mean"})["value"] == 1.25);
  const json each = json_of({"kl", list, "[normal, normal]", "--reduction", "none"});
  CHECK(each["value"] == json{0.5, 2});
  CHECK(each["std_error"] == json{0, 0});
  CHECK(each["interval"] == json{{0.5, 0.5}, {2, 2}});
  CHECK(each["method"] == "exact");
  CHECK(each["n_samples"] == 0);
  CHECK(json_of({"kl", "normal(1)", "normal", "--reduction", "none"})["value"] == json{0.5});
  CHECK(json_of({"geometric-js", "normal(2)", "normal"})["value"].get<double>() ==
        doctest::Approx(0.5).epsilon(1e-14));
}

TEST_CASE("an infinite divergence is a result with a warning") {
  const json lone = json_of({"kl", "normal", "uniform(-5, 10)", "--samples", "1000"});
  CHECK(lone["value"] == "inf");
  CHECK(lone["std_error"] == 0);
  CHECK(lone["interval"] == json::array({"inf", "inf"}));
  CHECK(lone["warnings"].at(0)["code"] == "support_mismatch");
  CHECK(lone["warnings"].at(0)["message"].is_string());
  CHECK_FALSE(lone["warnings"].at(0).contains("pair"));
  CHECK(json_of({"kl", "normal", "[normal, uniform]"})["warnings"].at(0)["pair"] == 1);
}

TEST_CASE("describe") {
  CHECK(json_of({"describe", "Gamma(4, scale=2)"}) == json{{"spec", "gamma(a=4, loc=0, scale=2)"},
                                                           {"support", {0, "inf"}},
                                                           {"mean", 8},
                                                           {"variance", 16},
                                                           {"skewness", 1},
                                                           {"excess_kurtosis", 1.5},
                                                           {"entropy", Gamma(4, 0, 2).entropy()}});
  const json cauchy = json_of({"describe", "cauchy"});
  CHECK(cauchy["support"] == json::array({"-inf", "inf"}));
  CHECK(cauchy["mean"] == "nan");

  const json all = json_of({"describe"});
  REQUIRE(all.size() == families().size());
  CHECK(all[2] == json{{"name", "beta"},
                       {"signature", "beta(a, b, loc=0, scale=1)"},
                       {"aliases", json::array()}});
}

}  // namespace
}  // namespace relent::test
