// Threads stand in for ranks here. tests/mpi has the real ones.
#include <doctest/doctest.h>

#include <atomic>
#include <barrier>
#include <relent/relent.hpp>
#include <sstream>
#include <thread>

#include "support/checks.hpp"

namespace relent::test {
namespace {

struct Table {
  explicit Table(Index ranks) : parts(ranks), meeting(ranks) {}
  std::vector<std::string> parts;
  std::barrier<> meeting;
  std::atomic<std::size_t> bytes = 0;
};

class Seat final : public Team {
 public:
  Seat(Table& table, Index rank) : Team(rank, std::ssize(table.parts)), table_(table) {}

 private:
  std::string reduce(std::string part, const Join& join) noexcept override {
    table_.bytes += part.size();
    table_.parts[rank()] = std::move(part);
    table_.meeting.arrive_and_wait();
    // From the right, which is not MPI's order.
    std::string whole = table_.parts.back();
    for (Index i = size() - 2; i >= 0; --i) {
      whole = join(table_.parts[i], whole);
    }
    table_.meeting.arrive_and_wait();
    return whole;
  }

  Table& table_;
};

using Job = std::function<std::string(Team*)>;

/// What each rank returns or throws.
std::vector<std::string> on_ranks(Table& table, const Job& job) {
  std::vector<std::string> results(table.parts.size());
  std::vector<std::jthread> threads;
  for (Index rank = 0; rank < std::ssize(results); ++rank) {
    threads.emplace_back([&, rank] {
      Seat seat(table, rank);
      try {
        results[rank] = job(&seat);
      } catch (const std::invalid_argument& error) {
        results[rank] = std::string("refused: ") + error.what();
      } catch (const std::exception& error) {
        results[rank] = std::string("failed: ") + error.what();
      }
    });
  }
  threads.clear();
  return results;
}

std::vector<std::string> on_ranks(Index ranks, const Job& job) {
  Table table(ranks);
  return on_ranks(table, job);
}

std::string bits(const Estimate& estimate) {
  std::ostringstream text;
  text << estimate << std::hexfloat;
  for (const Interval& interval : estimate.intervals()) {
    text << ' ' << interval.lower << ' ' << interval.upper;
  }
  return text.str();
}

Job job_of(const Side& p, const Side& q, const EstimateOptions& options) {
  return [=](Team* team) {
    EstimateOptions own = options;
    own.team = team;
    own.threads = team != nullptr ? 1 + team->rank() % 2 : 1;
    return bits(estimate(Divergence::js(0.3), p, q, own));
  };
}

void check_same_bits(const Job& job) {
  const std::string alone = job(nullptr);
  for (const Index ranks : {1, 2, 3, 7}) {
    CHECK(on_ranks(ranks, job) == std::vector(ranks, alone));
  }
}

TEST_CASE("any number of ranks gives the bits of one process") {
  const JointIndependent plane({Normal(0, 1), Laplace(0, 1)});
  const MultivariateNormal other({0.5, 0}, 2.0);
  for (const Method method : {Method::mc, Method::cv, Method::qmc}) {
    for (const Index n_samples : {5, 1'300'007}) {
      const EstimateOptions options{.method = method, .n_samples = n_samples, .seed = 3};
      check_same_bits(job_of(Normal(0, 1), Laplace(1, 2), options));
      check_same_bits(job_of(plane, other, options));
    }
    const double rtol = method == Method::qmc ? 1e-4 : 4e-3;
    check_same_bits(job_of(plane, other, {.method = method, .seed = 4, .rtol = rtol}));
  }
  check_same_bits(job_of(Normal(0, 1), Laplace(1, 2),
                         {.n_samples = 100'000, .seed = 5, .proposal = Cauchy(0, 2)}));
}

TEST_CASE("ranks and threads share the evaluations of an Unnormalized") {
  const Mixture modes({0.3, 0.7}, {MultivariateNormal({-4, 0}, 0.01), MultivariateNormal({3, 1})});
  const MultivariateNormal prior({0, 0}, 25.0);
  // Each rank has a target of its own, as each process would.
  check_same_bits([&](Team* team) {
    const Unnormalized target([&](Values x) { return modes.log_pdf(x); }, prior);
    return job_of(target, prior, {.n_samples = 10'000, .seed = 7})(team);
  });
}

TEST_CASE("ranks share lists, with their warnings") {
  for (const int count : {2, 500}) {
    std::vector<AnyDistribution> list;
    list.reserve(count);
    for (int i = 0; i < count; ++i) {
      list.emplace_back(Normal(0.01 * i, 1));
    }
    check_same_bits(job_of(list, Laplace(),
                           {.method = Method::mc,
                            .n_samples = count == 2 ? 300'000 : 100,
                            .seed = 6,
                            .reduction = Reduction::none,
                            .rtol = 1e-9}));
  }
}

TEST_CASE("ranks share a study") {
  check_same_bits([](Team* team) {
    const Study result =
        study(Divergence::kl(), Gamma(3), Gamma(2),
              {.repeats = 5, .n_samples = 128, .seed = 7, .threads = 1, .team = team});
    std::ostringstream text;
    for (const StudyRow& row : result.rows) {
      text << std::hexfloat << row.bias << row.rmse << row.coverage.value_or(-1);
    }
    return text.str();
  });
}

TEST_CASE("ranks agree on a fresh seed, and refuse different jobs") {
  const auto fresh = on_ranks(3, job_of(Normal(), Laplace(), {.n_samples = 100}));
  CHECK(fresh == std::vector(3, fresh[0]));
  const auto different = on_ranks(3, [](Team* team) {
    return job_of(Normal(), Laplace(0, team->rank() == 2 ? 2 : 1), {})(team);
  });
  CHECK(different == std::vector<std::string>(
                         3, "refused: the ranks were given different distributions or options"));
  const auto different_in_the_middle = on_ranks(3, [](Team* team) {
    return job_of({Normal(), Normal(team->rank() == 1 ? 1 : 0), Normal()}, Laplace(), {})(team);
  });
  CHECK(different_in_the_middle == different);
}

TEST_CASE("an exception or a stop on one rank ends a run that would take hours") {
  const auto ended_by_rank_1 = [](const ProgressCallback& callback, Method method) {
    return on_ranks(3, [&](Team* team) {
      return job_of(Normal(), Laplace(),
                    {.method = method,
                     .n_samples = limits::samples,
                     .progress = team->rank() == 1 ? callback : nullptr})(team);
    });
  };
  const auto failed = ended_by_rank_1(
      [](const Progress&) -> bool { throw std::runtime_error("lost"); }, Method::mc);
  CHECK(failed ==
        std::vector<std::string>{"failed: rank 1: lost", "failed: lost", "failed: rank 1: lost"});
  for (const Method method : {Method::mc, Method::qmc}) {
    const auto stopped = ended_by_rank_1([](const Progress&) { return false; }, method);
    CHECK(stopped == std::vector(3, stopped[0]));
    CHECK(stopped[0].c_str() == doctest::Contains("was stopped"));
  }
}

TEST_CASE("what ranks exchange grows far slower than the samples") {
  for (const Method method : {Method::mc, Method::qmc}) {
    const auto bytes = [&](Index n_samples) {
      Table table(2);
      on_ranks(table, job_of(Normal(), Laplace(), {.method = method, .n_samples = n_samples}));
      return table.bytes.load();
    };
    CHECK(bytes(Index{1} << 26) < 5 * bytes(Index{1} << 22));
  }
}

}  // namespace
}  // namespace relent::test
