// A distribution whose methods are Python's: an object of the class Callback in _callback.py.
#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <utility>

#include "bindings.hpp"
#include "core/checks.hpp"
#include "distributions/model/model.hpp"
#include "job.hpp"
#include "lockstep.hpp"

namespace relent::python {
namespace {

/// One call of a hook, as columns of equal length.
struct HookRequest : Request {
  Index size = 0;
  std::vector<const double*> inputs{};
  std::vector<double*> outputs{};
  RandomStream* stream = nullptr;  ///< Set for draws, which have no inputs.
};

const HookRequest& hook_request(const Request* request) {
  return static_cast<const HookRequest&>(*request);
}

void copy_strided(Index n, const double* from, Index from_step, double* to, Index to_step) {
  if (from_step == 1 && to_step == 1) {
    std::copy_n(from, n, to);
    return;
  }
  for (Index i = 0; i < n; ++i) {
    to[i * to_step] = from[i * from_step];
  }
}

/// The inputs of all the requests, with a row for each point.
nb::object join_inputs(std::span<Request* const> requests, Index total) {
  const Index width = std::ssize(hook_request(requests.front()).inputs);
  auto memory = std::make_unique_for_overwrite<double[]>(total * width);
  double* const rows = memory.get();
  Index first = 0;
  for (const Request* each : requests) {
    const HookRequest& request = hook_request(each);
    for (Index c = 0; c < width; ++c) {
      copy_strided(request.size, request.inputs[c], 1, rows + first * width + c, width);
    }
    first += request.size;
  }
  const nb::capsule owner(memory.release(),
                          [](void* held) noexcept { delete[] static_cast<double*>(held); });
  return OutArray(rows, {static_cast<std::size_t>(total * width)}, owner).cast();
}

/// Makes one call of `method` for all the requests, and hands each its rows of the result.
void call_once(const nb::object& callback, const char* method, std::span<Request* const> requests) {
  Index total = 0;
  for (const Request* request : requests) {
    total += hook_request(request).size;
  }
  const HookRequest& first = hook_request(requests.front());
  const Index width = std::ssize(first.outputs);
  const nb::gil_scoped_acquire gil;
  const auto result = nb::cast<InArray>(first.stream != nullptr
                                            ? callback.attr(method)(total, (*first.stream)())
                                            : callback.attr(method)(join_inputs(requests, total)));
  detail::require_count(method, "the size of the result", static_cast<Index>(result.size()),
                        total * width, total * width);
  const double* rows = result.data();
  for (const Request* each : requests) {
    const HookRequest& request = hook_request(each);
    for (Index c = 0; c < width; ++c) {
      copy_strided(request.size, rows + c, width, request.outputs[c], 1);
    }
    rows += request.size * width;
  }
}

class CallbackModel final : public detail::Model {
 public:
  explicit CallbackModel(const nb::object& callback)
      : callback_(share(callback)),
        name_(nb::cast<std::string>(callback.attr("name"))),
        draws_by_inversion_(nb::cast<bool>(callback.attr("draws_by_inversion"))),
        draw_(server("draw")),
        log_pdf_(server("log_pdf")),
        cdf_(server("cdf")),
        sf_(server("sf")),
        icdf_(server("icdf")),
        isf_(server("isf")) {
    for (const nb::handle space : callback.attr("spaces")) {
      spaces_.push_back(nb::cast<Space>(space));
    }
    detail::require_count(name_, "the dimension", std::ssize(spaces_), 1, limits::dimension);
    for (const nb::handle range : callback.attr("supports")) {
      supports_.push_back({nb::cast<double>(range[0]), nb::cast<double>(range[1])});
    }
  }

  [[nodiscard]] const nb::object& callback() const { return *callback_; }
  [[nodiscard]] std::string spec() const override { return name_; }
  [[nodiscard]] Index dimension() const override { return std::ssize(spaces_); }
  [[nodiscard]] Space space_of(Index coordinate) const override { return spaces_[coordinate]; }
  [[nodiscard]] std::optional<Interval> support_of(Index coordinate) const override {
    return supports_.empty() ? std::nullopt : std::optional(supports_.at(coordinate));
  }
  [[nodiscard]] detail::Lockstep lockstep() const override { return run_in_lockstep; }
  [[nodiscard]] bool draws_by_inversion() const override { return draws_by_inversion_; }

  void draw(RandomStream& stream, Points& out) const override {
    HookRequest request{{&draw_}, out.size(), {}, {}, &stream};
    for (Index c = 0; c < dimension(); ++c) {
      request.outputs.push_back(out.values(c).data());
    }
    submit(request);
  }

  void log_density(const Points& points, std::span<double> out) const override {
    HookRequest request{{&log_pdf_}, points.size(), {}, {out.data()}};
    for (Index c = 0; c < dimension(); ++c) {
      request.inputs.push_back(points.values(c).data());
    }
    submit(request);
  }

  bool cumulative(const Points& points, std::span<double> out) const override {
    return apply(cdf_, points.values(), out.data());
  }
  bool quantile(std::span<const double> probabilities, Points& out) const override {
    return apply(icdf_, probabilities, out.values().data());
  }

  [[nodiscard]] bool has_tail_probability() const override { return cdf_ != nullptr; }
  [[nodiscard]] bool has_tail_quantile() const override { return icdf_ != nullptr; }

  [[nodiscard]] double tail_probability(const detail::Point& point,
                                        detail::Tail tail) const override {
    double probability = 0;
    return tail == detail::Tail::upper && apply(sf_, std::array{point.x()}, &probability)
               ? probability
               : Model::tail_probability(point, tail);
  }
  [[nodiscard]] detail::Point tail_quantile(double probability, detail::Tail tail) const override {
    double x = 0;
    return tail == detail::Tail::upper && apply(isf_, std::array{probability}, &x)
               ? detail::exactly(x)
               : Model::tail_quantile(probability, tail);
  }

 private:
  /// Empty if the callback lacks the method.
  [[nodiscard]] Request::Server server(const char* method) const {
    if (callback_->attr(method).is_none()) {
      return nullptr;
    }
    return [this, method](auto requests) { call_once(*callback_, method, requests); };
  }

  /// Calls a function of one variable, and returns whether there is one.
  static bool apply(const Request::Server& server, std::span<const double> in, double* out) {
    if (server != nullptr) {
      HookRequest request{{&server}, std::ssize(in), {in.data()}, {out}};
      submit(request);
    }
    return server != nullptr;
  }

  SharedObject callback_;
  std::string name_;
  bool draws_by_inversion_;
  std::vector<Space> spaces_;
  std::vector<Interval> supports_;  ///< Empty if they are not known.
  Request::Server draw_;
  Request::Server log_pdf_;
  Request::Server cdf_;
  Request::Server sf_;
  Request::Server icdf_;
  Request::Server isf_;
};

}  // namespace

void bind_callbacks(nb::module_& core) {
  core.def("callback_model", [](const nb::object& callback) {
    return detail::Access::wrap(std::make_shared<const CallbackModel>(callback));
  });
  core.def("callback_of", [](const AnyDistribution& distribution) {
    return dynamic_cast<const CallbackModel&>(detail::Access::model(distribution)).callback();
  });
}

}  // namespace relent::python
