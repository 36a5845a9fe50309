#pragma once

#include <chrono>

#include "relent/estimate.hpp"

namespace relent::cli {

/// While this object lives, a first interrupt stops the work and not the program,
/// and after a second a progress bar shows on standard error, if that is a terminal.
class ProgressMonitor {
 public:
  ProgressMonitor();
  ProgressMonitor(const ProgressMonitor&) = delete;
  ProgressMonitor& operator=(const ProgressMonitor&) = delete;
  ~ProgressMonitor();

  /// The callback for an estimate's or a study's options. It must not outlive the monitor.
  ProgressCallback callback();

 private:
  void show(double fraction);  ///< Redraws the progress bar, for a `fraction` done in [0, 1].

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool on_terminal_;             ///< Whether standard error is a terminal.
  std::size_t widest_line_ = 0;  ///< The longest bar printed, in columns, which must be erased.
};

/// Returns `work(options)`, done under a ProgressMonitor.
template <class Options, class Work>
auto with_progress(Options options, const Work& work) {
  ProgressMonitor monitor;
  options.progress = monitor.callback();
  return work(options);
}

}  // namespace relent::cli
