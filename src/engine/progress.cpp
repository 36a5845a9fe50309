#include "engine/progress.hpp"

#include <algorithm>

#include "core/cancellation.hpp"
#include "engine/rank_scheduler.hpp"

namespace relent::detail::inline engine {

void ProgressMonitor::report(double fraction) {
  constexpr double seconds_between_calls = 0.05;
  cancellation_point();
  if (!callback_ || stopped_) {
    return;
  }
  const std::unique_lock lock(calling_, std::try_to_lock);
  if (!lock || stopwatch_.seconds() < last_call_ + seconds_between_calls) {
    return;
  }
  last_call_ = stopwatch_.seconds();
  const double done = static_cast<double>(finished_) + std::min(fraction, 1.0);
  stopped_ = !callback_({.fraction = std::min(done / static_cast<double>(pairs_), 1.0)});
}

void ProgressMonitor::finish_pair() {
  if (callback_ && ++finished_ < pairs_) {
    report(0);
  }
}

PairProgress::PairProgress(ProgressMonitor& monitor, Index n_samples, RankScheduler* scheduler)
    : monitor_(monitor),
      expected_(n_samples),
      scheduler_(scheduler != nullptr && scheduler->ranks() > 1 ? scheduler : nullptr) {}

bool PairProgress::stopped() const {
  return scheduler_ != nullptr ? scheduler_->stopped() : monitor_.stopped();
}

}  // namespace relent::detail::inline engine
