#include <algorithm>
#include <cmath>
#include <ostream>
#include <sstream>

#include "core/stopwatch.hpp"
#include "relent/nn/trainer.hpp"

namespace relent::nn {
namespace {

class ProgressBar {
 public:
  explicit ProgressBar(std::ostream& out) : out_(&out) {}

  bool operator()(const BBBTrainer& trainer) {
    const Index done = std::ssize(trainer.history().train_loss);
    if (!first_epoch_ || done <= *first_epoch_) {
      first_epoch_ = done;
      since_first_ = {};
    } else if (since_drawn_.seconds() < 0.1 && !is_last(trainer, done)) {
      return true;
    }
    std::string text = line(trainer, done);
    widest_ = std::max(widest_, text.size());
    text.resize(widest_, ' ');
    *out_ << '\r' << text << (is_last(trainer, done) ? "\n" : "") << std::flush;
    since_drawn_ = {};
    return true;
  }

 private:
  static bool is_last(const BBBTrainer& trainer, Index done) {
    return done >= trainer.options().epochs || trainer.stopped_early();
  }

  [[nodiscard]] std::string line(const BBBTrainer& trainer, Index done) const {
    constexpr Index cells = 20;
    const Index epochs = std::max({trainer.options().epochs, done, Index{1}});
    std::string bar(cells * done / epochs, '#');
    bar.resize(cells, '.');
    std::ostringstream text;
    text.precision(4);
    text << '[' << bar << "] " << done << '/' << epochs;
    if (const History& history = trainer.history(); done > 0) {
      text << ", loss " << history.train_loss.back();
      if (!std::isnan(history.test_nll.back())) {
        text << ", test " << history.test_nll.back();
      }
    }
    if (const Index timed = done - first_epoch_.value_or(done); trainer.stopped_early()) {
      text << ", stopped early";
    } else if (timed > 0 && done < epochs) {
      const double each = since_first_.seconds() / static_cast<double>(timed);
      text << ", " << std::llround(each * static_cast<double>(epochs - done)) << " s left";
    }
    return text.str();
  }

  std::ostream* out_;
  std::optional<Index> first_epoch_;
  detail::Stopwatch since_first_;
  detail::Stopwatch since_drawn_;
  std::size_t widest_ = 0;
};

}  // namespace

TrainerCallback progress_bar(std::ostream& out) { return ProgressBar(out); }

}  // namespace relent::nn
