#pragma once

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "relent/estimate.hpp"

namespace relent {

namespace limits {
inline constexpr Index repeats = 1'000'000;
}  // namespace limits

/// One run of a user's own estimator.
struct Trial {
  double value = 0;
  /// A 95% interval, if the estimator has one.
  std::optional<Interval> interval{};
};

/// One of the library's methods that sample, or a user's own estimator.
class StudyMethod {
 public:
  /// Is called from several threads at once. Its result should depend on its arguments alone.
  using Function = std::function<Trial(Index n_samples, std::uint64_t seed)>;

  StudyMethod(Method method) : name_(to_string(method)), method_(method) {}
  StudyMethod(std::string name, Function function)
      : name_(std::move(name)), function_(std::move(function)) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Nothing for a user's own.
  [[nodiscard]] std::optional<Method> method() const { return method_; }
  /// Empty for one of the library's.
  [[nodiscard]] const Function& function() const { return function_; }

 private:
  std::string name_;
  std::optional<Method> method_;
  Function function_;
};

struct StudyOptions {
  /// The default is mc, cv and qmc, and with a `proposal` also importance.
  std::vector<StudyMethod> methods{};
  /// Runs of each method at each size.
  Index repeats = 100;
  /// The largest size. The others are 64, 256, 1024 and so on, up to half of it.
  Index n_samples = 65'536;
  /// The default is a fresh one.
  std::optional<std::uint64_t> seed{};
  /// Repeats run side by side, each on one thread. The default is OpenMP's setting.
  std::optional<Index> threads{};
  /// What Method::importance draws from.
  std::optional<AnyDistribution> proposal{};
  /// After a stop, the study has the rows that were finished.
  ProgressCallback progress{};
  /// Processes that share the repeats.
  Team* team = nullptr;
};

/// One method at one size, over all the repeats.
struct StudyRow {
  std::string method{};
  Index n_samples = 0;
  /// The mean of the estimates, less the reference.
  double bias = 0;
  double rmse = 0;
  /// The share of the 95% intervals that hold the reference, if every run gave one.
  std::optional<double> coverage{};
  /// The mean time of a run. It is the only number that the seed does not fix.
  double seconds = 0;
};

struct StudyRate {
  std::string method{};
  /// The least-squares slope of log RMSE on log size: -0.5 for plain Monte Carlo. It needs two
  /// sizes whose RMSE is positive and finite.
  std::optional<double> rate{};
};

struct Study {
  /// Such as "kl of gamma(a=2.5, ...) from lognormal(s=0.8, ...)".
  std::string title{};
  /// By a closed form or quadrature, or else by a run far longer than the study's own.
  Estimate reference;
  /// By method, and then by size.
  std::vector<StudyRow> rows{};
  std::vector<StudyRate> rates{};
  Index repeats = 0;
  /// Pass it back to get the same bits, on any number of threads.
  std::uint64_t seed = 0;
  /// Each kind that a method raised, and the study's own: "coarse_reference" and "interrupted".
  std::vector<Warning> warnings{};
};

/// Measures the errors of estimators over a ladder of sample sizes. Throws if the divergence is
/// infinite.
Study study(const Divergence& divergence, const Distribution& p, const Distribution& q,
            const StudyOptions& options = {});

/// For people: the reference, a table of the rows, the rates and any warning.
std::ostream& operator<<(std::ostream& out, const Study& study);

/// An SVG document that plots each method's RMSE against the size, on logarithmic axes.
std::string to_svg(const Study& study);

}  // namespace relent
