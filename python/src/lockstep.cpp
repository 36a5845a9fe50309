#include "lockstep.hpp"

#include <ucontext.h>

#include <array>
#include <cstddef>
#include <exception>
#include <memory>
#include <utility>
#include <vector>

namespace relent::python {
namespace {

/// The deepest nesting of mixtures needs a quarter of this. Only the pages in use take memory.
using Stack = std::array<std::byte, std::size_t{4} << 20>;

/// Fresh pages would cost more than a block of samples, so a thread keeps its stacks.
thread_local std::vector<std::unique_ptr<Stack>> spare_stacks;

struct Coroutine {
  ucontext_t context{};
  std::unique_ptr<Stack> stack;
  Request* awaited = nullptr;
};

/// Unwinds a coroutine after another has failed.
struct Abandoned {};

class Scheduler {
 public:
  /// The scheduler of the coroutine that is running on this thread, if one is.
  static inline thread_local Scheduler* active = nullptr;

  Scheduler(Index count, const std::function<void(Index)>& body) : body_(body), coroutines_(count) {
    for (Coroutine& coroutine : coroutines_) {
      if (spare_stacks.empty()) {
        spare_stacks.push_back(std::make_unique_for_overwrite<Stack>());
      }
      coroutine.stack = std::move(spare_stacks.back());
      spare_stacks.pop_back();
      prepare(coroutine);
    }
  }

  void run() {
    for (std::size_t i = 0; i < coroutines_.size() && !failure_; ++i) {
      resume(coroutines_[i]);
    }
    // Serving the first that waits lets it catch up with any that have skipped a call.
    for (Coroutine& first : coroutines_) {
      while (first.awaited != nullptr) {
        serve(*first.awaited->server);
      }
      spare_stacks.push_back(std::move(first.stack));
    }
    if (failure_) {
      std::rethrow_exception(failure_);
    }
  }

  void await(Request& request) {
    running_->awaited = &request;
    swapcontext(&running_->context, &caller_);
    if (failure_) {
      throw Abandoned();
    }
  }

 private:
  // Compilers distrust the local variables of any function into which getcontext is inlined.
  [[gnu::noinline]] void prepare(Coroutine& coroutine) {
    getcontext(&coroutine.context);
    coroutine.context.uc_stack.ss_sp = coroutine.stack->data();
    coroutine.context.uc_stack.ss_size = coroutine.stack->size();
    coroutine.context.uc_link = &caller_;
    makecontext(&coroutine.context, enter, 0);
  }

  static void enter() {
    Scheduler& self = *active;
    self.attempt([&] { self.body_(self.running_ - self.coroutines_.data()); });
  }

  template <class Action>
  void attempt(const Action& action) {
    try {
      action();
    } catch (...) {
      failure_ = failure_ ? failure_ : std::current_exception();
    }
  }

  void resume(Coroutine& coroutine) {
    coroutine.awaited = nullptr;
    running_ = &coroutine;
    Scheduler* const outer = std::exchange(active, this);
    swapcontext(&caller_, &coroutine.context);
    active = outer;
  }

  void serve(const Request::Server& server) {
    const auto waits = [&](const Coroutine& coroutine) {
      return coroutine.awaited != nullptr && coroutine.awaited->server == &server;
    };
    if (!failure_) {
      attempt([&] {
        std::vector<Request*> requests;
        for (const Coroutine& coroutine : coroutines_) {
          if (waits(coroutine)) {
            requests.push_back(coroutine.awaited);
          }
        }
        server(requests);
      });
    }
    for (Coroutine& coroutine : coroutines_) {
      if (waits(coroutine)) {
        resume(coroutine);
      }
    }
  }

  const std::function<void(Index)>& body_;
  std::vector<Coroutine> coroutines_;
  Coroutine* running_ = nullptr;
  ucontext_t caller_{};
  std::exception_ptr failure_;
};

}  // namespace

void submit(Request& request) {
  if (Scheduler::active != nullptr) {
    Scheduler::active->await(request);
  } else {
    (*request.server)(std::array{&request});
  }
}

void run_in_lockstep(Index count, const std::function<void(Index)>& body) {
  Scheduler(count, body).run();
}

}  // namespace relent::python
