#pragma once

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "relent/divergence.hpp"
#include "relent/log_ratio.hpp"
#include "relent/side.hpp"
#include "relent/team.hpp"
#include "relent/types.hpp"

namespace relent {

/// A later release may add methods.
enum class Method {
  automatic,     ///< The best that the pair allows; with `n_samples` set, the best that samples.
  mixed,         ///< Only in a result, when its pairs used different methods.
  exact,         ///< A closed form.
  quadrature,    ///< Adaptive integration, or a sum over a discrete support.
  mc,            ///< The plain mean over independent draws.
  cv,            ///< The same with control variates.
  qmc,           ///< Randomised stratified or Sobol points, in replicates.
  importance,    ///< Draws from the options' `proposal`.
  knn,           ///< Nearest neighbours with their bias corrected, when a side is a sample.
  knn_textbook,  ///< Nearest neighbours as published by Wang, Kulkarni and Verdú (2009).
  counts,        ///< Frequencies with their bias corrected, for a sample of a discrete quantity.
  classifier,    ///< Models of the log ratio, each scored on rows of a sample that it has not seen.
  smc,           ///< Tempering and then importance sampling, when a side is an Unnormalized.
};

/// How the pairs of two lists are combined.
enum class Reduction { sum, mean, none };

/// The command line's names. `Method::automatic` is "auto", and `Method::knn_textbook` is
/// "knn-textbook".
std::string_view to_string(Method method);
std::string_view to_string(Reduction reduction);
Method parse_method(std::string_view name);
Reduction parse_reduction(std::string_view name);

struct Warning {
  /// A fixed word to test for, such as "support_mismatch".
  std::string code{};
  std::string message{};
  /// The position of the pair, from 0, when a side is a list.
  std::optional<Index> pair{};
};

namespace detail {
inline namespace engine {
struct EstimateData;
}  // namespace engine
}  // namespace detail

/// A divergence, how far it can be trusted, and how it was got.
class Estimate {
 public:
  /// These three throw with Reduction::none. The interval is a 95% one.
  [[nodiscard]] double value() const;
  [[nodiscard]] double std_error() const;
  [[nodiscard]] Interval interval() const;

  /// An item per pair with Reduction::none, and otherwise one.
  [[nodiscard]] std::vector<double> values() const;
  [[nodiscard]] std::vector<double> std_errors() const;
  [[nodiscard]] std::vector<Interval> intervals() const;

  [[nodiscard]] Reduction reduction() const;
  [[nodiscard]] Method method() const;
  /// The most that any pair drew (from each side, where both are sampled). With a sample on either
  /// side, the rows of the larger sample.
  [[nodiscard]] Index n_samples() const;
  /// Pass it back to get the same bits, on any number of threads.
  [[nodiscard]] std::uint64_t seed() const;
  [[nodiscard]] const std::vector<Warning>& warnings() const;
  /// What the error of an estimate from a sample leaves out. It is empty for any other.
  [[nodiscard]] std::string_view note() const;

  // For the library, and not part of the interface.
  explicit Estimate(std::shared_ptr<const detail::EstimateData> data) : data_(std::move(data)) {}
  [[nodiscard]] const detail::EstimateData& detail_data() const { return *data_; }

 private:
  std::shared_ptr<const detail::EstimateData> data_;
};

/// For people: each value to the digits that its error supports, the method and any warning.
std::ostream& operator<<(std::ostream& out, const Estimate& estimate);

struct Progress {
  /// Of the whole work, from 0 to 1. With a tolerance it is a forecast, and may fall.
  double fraction = 0;
};

/// Is called up to 20 times a second, from any of the working threads but from one at a time. If it
/// returns false, the work ends with the estimate so far and the warning "interrupted".
using ProgressCallback = std::function<bool(const Progress&)>;

struct EstimateOptions {
  Method method = Method::automatic;
  /// Draws per pair. The default is 2^20. With a tolerance it is the cap, by default 1e10. For an
  /// Unnormalized it is the budget of evaluations, and the defaults are 100,000 and 1e7.
  std::optional<Index> n_samples{};
  /// The default is a fresh one.
  std::optional<std::uint64_t> seed{};
  /// The default is OpenMP's setting.
  std::optional<Index> threads{};
  Reduction reduction = Reduction::sum;
  /// With either, each pair goes on until half its interval is at most max(atol, rtol * |value|).
  std::optional<double> rtol{};
  std::optional<double> atol{};
  /// What Method::importance draws from.
  std::optional<AnyDistribution> proposal{};
  ProgressCallback progress{};
  /// The k of the nearest-neighbour methods. By default it is 5 for Method::knn_textbook, and
  /// Method::knn chooses its own.
  std::optional<Index> neighbors{};
  /// Processes that share the work, each with `threads` of its own.
  Team* team = nullptr;
  /// What Method::classifier combines. If there are none, `default_log_ratio_estimators()`.
  LogRatioEstimators log_ratio_estimators{};
};

/// The divergence of p (the posterior) from q (the prior). An infinite one is a value, not an
/// error.
Estimate estimate(const Divergence& divergence, const Side& p, const Side& q,
                  const EstimateOptions& options = {});

/// Short for `estimate(Divergence::kl(), p, q, options)`.
Estimate kl_divergence(const Side& p, const Side& q, const EstimateOptions& options = {});

/// The entropy of the distribution that a sample came from, in nats: differential by the
/// nearest-neighbour methods, and Shannon's by Method::counts.
Estimate entropy(const Sample& sample, const EstimateOptions& options = {});

/// Exact where it is known, and otherwise by Method::mc.
Estimate entropy(const Distribution& distribution, const EstimateOptions& options = {});

/// The log of the integral of a target's density, which for a posterior is the log evidence.
Estimate log_normalizer(const Unnormalized& target, const EstimateOptions& options = {});

/// Draws of a target, with any reasons to doubt them.
class SampleWithWarnings : public Sample {
 public:
  [[nodiscard]] const std::vector<Warning>& warnings() const { return warnings_; }

  // For the library, and not part of the interface.
  SampleWithWarnings(const Sample& sample, std::vector<Warning> warnings)
      : Sample(sample), warnings_(std::move(warnings)) {}

 private:
  std::vector<Warning> warnings_;
};

/// `n` different draws of a target, with weights that are equal or nearly so.
SampleWithWarnings draw(const Unnormalized& target, Index n, const EstimateOptions& options = {});

}  // namespace relent
