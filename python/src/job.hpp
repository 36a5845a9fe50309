#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <utility>

#include "bindings.hpp"
#include "core/cancellation.hpp"
#include "core/stopwatch.hpp"
#include "relent/estimate.hpp"

namespace relent::python {

/// Releases the GIL while it lives. The library's cancellation points on this thread run Python's
/// signal handlers, so Ctrl-C ends the work with KeyboardInterrupt.
class Job {
 public:
  Job() = default;
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job() { detail::cancellation_check = outer_check_; }

  /// A callback that passes the fraction done to `report`, unless that is None. It stops the other
  /// threads once this job has raised an exception, or `report` has returned False.
  ProgressCallback progress(nb::handle report) {
    return [this, report](const Progress& progress) {
      bool goes_on = true;
      if (!report.is_none() && !has_raised_) {
        with_gil([&] { goes_on = !report(progress.fraction).is(nb::handle(Py_False)); });
      }
      return goes_on && !has_raised_;
    };
  }

 private:
  template <class Call>
  void with_gil(const Call& call) {
    const nb::gil_scoped_acquire gil;
    try {
      call();
    } catch (...) {
      has_raised_ = true;
      throw;
    }
  }

  void check_signals() {
    // Taking the GIL from a busy thread costs 5 ms, so it is not done more often than this.
    constexpr double seconds_between_checks = 0.05;
    if (since_check_.seconds() > seconds_between_checks) {
      with_gil([] {
        if (PyErr_CheckSignals() != 0) {
          throw nb::python_error();
        }
      });
      since_check_ = {};
    }
  }

  std::atomic<bool> has_raised_ = false;
  detail::Stopwatch since_check_;
  std::function<void()> check_ = [this] { check_signals(); };
  const std::function<void()>* outer_check_ = std::exchange(detail::cancellation_check, &check_);
  nb::gil_scoped_release released_;
};

/// Returns `work()`, which runs as a Job.
template <class Work>
auto as_job(const Work& work) {
  const Job job;
  return work();
}

/// A Python object that any thread may copy and destroy.
using SharedObject = std::shared_ptr<const nb::object>;

inline SharedObject share(nb::object object) {
  return {new nb::object(std::move(object)), [](const nb::object* held) {
            const nb::gil_scoped_acquire gil;
            delete held;
          }};
}

}  // namespace relent::python
