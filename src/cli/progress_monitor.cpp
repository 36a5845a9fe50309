#include "progress_monitor.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <string>

#include "process.hpp"

namespace relent::cli {

ProgressMonitor::ProgressMonitor() : on_terminal_(isatty(STDERR_FILENO) != 0) {
  defer_interrupt(true);
}

ProgressMonitor::~ProgressMonitor() {
  defer_interrupt(false);
  if (widest_line_ > 0) {
    // Two more columns erase the ^C that a terminal echoes.
    static_cast<void>(std::fprintf(stderr, "\r%*s\r", static_cast<int>(widest_line_) + 2, ""));
  }
}

ProgressCallback ProgressMonitor::callback() {
  return [this](const Progress& progress) {
    show(progress.fraction);
    return !was_interrupted();
  };
}

void ProgressMonitor::show(double fraction) {
  const auto elapsed =
      std::chrono::duration_cast<std::chrono::seconds>(std::chrono::steady_clock::now() - start_);
  if (!on_terminal_ || elapsed.count() < 1) {
    return;
  }
  constexpr std::size_t cells = 24;
  std::string bar(static_cast<std::size_t>(fraction * cells), '#');
  bar.resize(cells, '.');
  std::string line = "[" + bar + "] " + std::to_string(static_cast<int>(100 * fraction)) + "%, " +
                     std::to_string(elapsed.count()) + " s";
  widest_line_ = std::max(widest_line_, line.size());
  line.resize(widest_line_, ' ');
  static_cast<void>(std::fprintf(stderr, "\r%s", line.c_str()));
}

}  // namespace relent::cli
