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
  Index pairs_;
  std::atomic<Index> finished_ = 0;
  std::atomic<bool> stopped_ = false;
  std::mutex calling_;
  Stopwatch stopwatch_;
  double last_call_ = 0;
};

/// Turns the count of samples that one pair has drawn into a report to the monitor.
class PairProgress {
 public:
  /// `scheduler` is given if all its ranks work on this pair.
  PairProgress(ProgressMonitor& monitor, Index n_samples, RankScheduler* scheduler = nullptr);

  /// Revises the number of samples that will finish the pair.
  void expect(Index n_samples) { expected_ = n_samples; }
  /// A method calls this several times a second, and ends with what it has if `stopped`.
  void reached(Index n_samples) const {
    monitor_.report(static_cast<double>(n_samples) / static_cast<double>(expected_));
  }
  [[nodiscard]] bool stopped() const;
  /// Null unless several ranks share this pair's samples.
  [[nodiscard]] RankScheduler* scheduler() const { return scheduler_; }

 private:
  ProgressMonitor& monitor_;
  Index expected_;
  RankScheduler* scheduler_;
};

}  // namespace relent::detail::inline engine
