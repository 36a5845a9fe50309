#pragma once

#include <chrono>

#include "relent/estimate.hpp"

namespace relent::cli {

/// Watches over long work. While it lives, a first interrupt stops the work and not the program,
/// and after a second a progress bar shows on standard error, if that is a terminal.
class Watch {
 public:
  Watch();
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

  /// For the work's options. It borrows the watch.
  ProgressCallback callback();

 private:
  void show(double fraction);

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool on_terminal_;
  std::size_t widest_line_ = 0;
};

/// Returns `work(options)`, done under a Watch.
template <class Options, class Work>
auto watched(Options options, const Work& work) {
  Watch watch;
  options.progress = watch.callback();
  return work(options);
}

}  // namespace relent::cli
