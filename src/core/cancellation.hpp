#pragma once

#include <functional>

namespace relent::detail::inline core {

/// Set by a host, such as Python, on the thread that calls the library. It ends the work by
/// throwing.
inline thread_local const std::function<void()>* cancellation_check = nullptr;

/// Runs this thread's `cancellation_check`, if any. Long work calls it several times a second.
inline void cancellation_point() {
  if (cancellation_check != nullptr) {
    (*cancellation_check)();
  }
}

}  // namespace relent::detail::inline core
