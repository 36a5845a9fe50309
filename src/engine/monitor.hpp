#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "core/stopwatch.hpp"
#include "relent/estimate.hpp"

namespace relent::detail::inline engine {

class RankScheduler;

/// Tells a user's callback how far a call of `estimate` has got, and remembers if it says to stop.
class Monitor {
 public:
  Monitor(const ProgressCallback& callback, Index pairs) : callback_(callback), pairs_(pairs) {}

  [[nodiscard]] bool stopped() const { return stopped_; }
  void stop() { stopped_ = true; }
  /// `fraction` is of one pair that is not finished.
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

/// One pair's view of the monitor.
class PairProgress {
 public:
  /// `sharing` is given if all its ranks work on this pair.
  PairProgress(Monitor& monitor, Index n_samples, RankScheduler* sharing = nullptr);

  void expect(Index n_samples) { expected_ = n_samples; }
  /// A method calls this several times a second, and ends with what it has if `stopped`.
  void reached(Index n_samples) const {
    monitor_.report(static_cast<double>(n_samples) / static_cast<double>(expected_));
  }
  [[nodiscard]] bool stopped() const;
  /// Null if the pair is this process's alone.
  [[nodiscard]] RankScheduler* sharing() const { return sharing_; }

 private:
  Monitor& monitor_;
  Index expected_;
  RankScheduler* sharing_;
};

}  // namespace relent::detail::inline engine
