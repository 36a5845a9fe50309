#pragma once

namespace relent::detail::inline tensor {

/// An object for each thread, made at first use. Unlike a plain thread_local, it is safe to ask for
/// after its destruction, as the destructor of a user's static tensor does.
template <class T>
class PerThread {
 public:
  /// The calling thread's object, or null once the thread has begun to end.
  static T* get() { return instance != nullptr ? instance : make(); }

 private:
  PerThread() { instance = &value_; }
  ~PerThread() {
    instance = nullptr;
    is_gone = true;
  }

  /// Constructs this thread's object, or returns null if it has already been destroyed.
  [[gnu::noinline]] static T* make() {
    if (!is_gone) {
      thread_local PerThread own;
    }
    return instance;
  }

  static inline thread_local T* instance = nullptr;
  static inline thread_local bool is_gone = false;  ///< Whether this thread's object was destroyed.
  T value_;
};

}  // namespace relent::detail::inline tensor
