#include <doctest/doctest.h>

#include <atomic>
#include <chrono>
#include <cmath>
#include <mutex>
#include <set>
#include <thread>

#include "math/constants.hpp"
#include "relent/relent.hpp"
#include "support/checks.hpp"

namespace relent::test {
namespace {

/// The divergence is 0.5, and the integrand's variance is 1.
Study study_of_normals(const StudyOptions& options) {
  return study(Divergence::kl(), Normal(0, 1), Normal(1, 1), options);
}

StudyMethod constant(const std::string& name, double value) {
  return {name, [value](Index, std::uint64_t) { return Trial{value}; }};
}

TEST_CASE("a study of mc finds what theory says") {
  const Study found =
      study_of_normals({.methods = {Method::mc}, .repeats = 400, .n_samples = 3000, .seed = 1});
  CHECK(found.reference.method() == Method::exact);
  std::vector<Index> sizes;
  for (const StudyRow& row : found.rows) {
    sizes.push_back(row.n_samples);
    const double error = 1 / std::sqrt(static_cast<double>(row.n_samples));
    CHECK(row.rmse == near(error, 0.22));
    CHECK(std::abs(row.bias) < 0.3 * error);
    CHECK(row.coverage > 0.88);
    CHECK(row.coverage < 0.995);
  }
  CHECK(sizes == std::vector<Index>{64, 256, 1024, 3000});
  CHECK(found.rates.at(0).rate.value_or(0) == near(-0.5, 0.15));
}

TEST_CASE("a user's estimator joins a study, with a new seed for every run") {
  std::mutex mutex;
  std::set<std::uint64_t> seeds;
  const auto own = [&](Index n, std::uint64_t seed) {
    const std::scoped_lock lock(mutex);
    seeds.insert(seed);
    const double value = 0.5 - 1 / static_cast<double>(n);
    return Trial{value, Interval{value - 0.01, value + 0.01}};
  };
  const Study found = study_of_normals(
      {.methods = {{"own <1/n>", own}, Method::mc}, .repeats = 7, .n_samples = 256});
  CHECK(seeds.size() == 14);
  CHECK(found.rows.at(0).bias == -1.0 / 64);
  CHECK(found.rows.at(0).rmse == 1.0 / 64);
  CHECK(found.rows.at(0).coverage == 0.0);
  CHECK(found.rows.at(1).coverage == 1.0);
  CHECK(found.rates.at(0).rate.value_or(0) == near(-1, 1e-12));
  CHECK(to_svg(found).c_str() == doctest::Contains("own &lt;1/n&gt;, rate -1.00"));
}

TEST_CASE("errors that are zero, huge or infinite") {
  const Study found = study_of_normals({.methods = {constant("right", 0.5), constant("huge", 1e300),
                                                    constant("lost", detail::infinity)},
                                        .n_samples = 128});
  CHECK(found.rows.at(0).rmse == 0);
  CHECK(found.rows.at(2).rmse == 1e300);
  CHECK(found.rows.at(4).bias == detail::infinity);
  CHECK_FALSE(found.rows.at(0).coverage);
  CHECK_FALSE(found.rates.at(0).rate);
  CHECK_FALSE(found.rates.at(2).rate);
}

TEST_CASE("a row depends neither on the threads nor on the other methods") {
  const Study all = study_of_normals({.repeats = 9, .n_samples = 64, .threads = 1});
  const Study one = study_of_normals(
      {.methods = {Method::qmc}, .repeats = 9, .n_samples = 64, .seed = all.seed, .threads = 3});
  CHECK(all.rows.at(2).bias == one.rows.at(0).bias);
  CHECK(all.rows.at(2).rmse == one.rows.at(0).rmse);
}

TEST_CASE("a pair with no deterministic method gets a long run as its reference") {
  const auto run = [](Index threads) {
    return study(
        Divergence::js(), parse_distribution("dirichlet([2, 3, 4])"),
        parse_distribution("dirichlet([3, 3, 3])"),
        {.methods = {Method::mc}, .repeats = 20, .n_samples = 64, .seed = 5, .threads = threads});
  };
  const Study found = run(1);
  CHECK(found.reference.n_samples() >= 1'000'000);
  CHECK(found.reference.std_error() > 0);
  CHECK(found.reference.std_error() < found.rows.at(0).rmse / 20);
  CHECK(run(3).reference.value() == found.reference.value());
}

TEST_CASE("a stopped study has its finished rows") {
  std::atomic<bool> past_first_row = false;
  const auto slow = [&](Index n, std::uint64_t) {
    past_first_row = n > 64;
    std::this_thread::sleep_for(std::chrono::milliseconds(n > 64 ? 20 : 0));
    return Trial{0.6};
  };
  const Study found = study_of_normals(
      {.methods = {{"slow", slow}}, .progress = [&](const Progress&) { return !past_first_row; }});
  CHECK(found.rows.size() == 1);
  CHECK(found.warnings.at(0).code == "interrupted");
}

TEST_CASE("a study refuses what it cannot measure") {
  CHECK_REFUSES(study(Divergence::kl(), Cauchy(), Normal()), "an infinite kl. ");
  CHECK_REFUSES(study_of_normals({.methods = {Method::quadrature}}), "draws no samples");
  CHECK_REFUSES(study_of_normals({.methods = {Method::mc, constant("mc", 1)}}), "more than once");
  CHECK_REFUSES(study_of_normals({.methods = {{"own", nullptr}}}), "a name and a function");
  CHECK_REFUSES(study_of_normals({.methods = {constant("own", std::nan(""))}}), "'own' gave nan");
  CHECK_REFUSES(study_of_normals({.methods = {Method::mc}, .proposal = Cauchy()}), "a proposal");
  CHECK_REFUSES(study_of_normals({.repeats = 0}), "repeats must be at least 1");
  CHECK_REFUSES(study_of_normals({.n_samples = -1}), "n_samples must be at least 1");
}

}  // namespace
}  // namespace relent::test
