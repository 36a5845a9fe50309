#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "core/stopwatch.hpp"
#include "relent/estimate.hpp"

namespace relent::detail::inline engine {

class RankScheduler;

/// Tells a user's callback how far a call of `estimate` has got, and remembers if it says to stop.
class ProgressMonitor {
 public:
  ProgressMonitor(const ProgressCallback& callback, Index pairs)
      : callback_(callback), pairs_(pairs) {}

  [[nodiscard]] bool stopped() const { return stopped_; }
  void stop() { stopped_ = true; }
  /// Reports the finished pairs plus this `fraction` of one more.
  void report(double fraction);
  void finish_pair();

 private:
  const ProgressCallback& callback_;
  Index pairs_;                      ///< The number of pairs (p, q) in the call.
  std::atomic<Index> finished_ = 0;  ///< The number of pairs done.
  std::atomic<bool> stopped_ = false;
  std::mutex calling_;  ///< Held while the callback runs.
  Stopwatch stopwatch_;
  double last_call_ = 0;  ///< When the callback last ran, in seconds on `stopwatch_`.
};

/// Turns the count of samples that one pair has drawn into a report to the monitor.
class PairProgress {
 public:
  /// Tracks a pair that needs `n_samples` draws. `scheduler` is given if all its ranks share them.
  PairProgress(ProgressMonitor& monitor, Index n_samples, RankScheduler* scheduler = nullptr);

  /// Revises the number of samples that will finish the pair.
  void expect(Index n_samples) { expected_ = n_samples; }
  /// Reports the draws so far. A method calls it several times a second, and ends if `stopped`.
  void reached(Index n_samples) const {
    monitor_.report(static_cast<double>(n_samples) / static_cast<double>(expected_));
  }
  [[nodiscard]] bool stopped() const;  ///< Whether the user's callback has asked to stop.
  /// The scheduler of the MPI ranks that share this pair's samples, or null for one rank.
  [[nodiscard]] RankScheduler* scheduler() const { return scheduler_; }

 private:
  ProgressMonitor& monitor_;
  Index expected_;  ///< The number of samples that will finish the pair.
  RankScheduler* scheduler_;
};

}  // namespace relent::detail::inline engine
