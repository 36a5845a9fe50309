// The entry points for samples: the checks of the options, and the choice of a method.
#include "estimators/samples/from_samples.hpp"

#include <algorithm>
#include <memory>
#include <string>

#include "api/methods.hpp"
#include "core/checks.hpp"
#include "core/parallel.hpp"
#include "engine/result.hpp"
#include "estimators/samples/task.hpp"

namespace relent {
namespace detail::inline samples {
namespace {

constexpr Index most_neighbors = 1000;

using Operands = BySource<Operand>;

void require_options_for_samples(const EstimateOptions& options) {
  require_usable(options.method);
  if (options.method != Method::automatic && !is_for_samples(options.method)) {
    refuse("options: the method " + std::string(to_string(options.method)) +
           " needs two distributions; for a sample use auto, knn, knn-textbook or counts");
  }
  const auto forbid = [](const std::string& name, bool is_given) {
    if (is_given) {
      refuse("options: " + name +
             " does not apply to a sample, whose rows are all there is to use");
    }
  };
  forbid("n_samples", options.n_samples.has_value());
  forbid("rtol", options.rtol.has_value());
  forbid("atol", options.atol.has_value());
  forbid("proposal", options.proposal.has_value());
  if (options.neighbors) {
    require_count("options", "neighbors", *options.neighbors, 1, most_neighbors);
  }
}

Method method_for_model(const Operand& side, Method asked) {
  const Model& model = *side.model;
  const bool is_discrete = model.space_of(0) == Space::discrete;
  for (Index c = 1; c < model.dimension(); ++c) {
    if ((model.space_of(c) == Space::discrete) != is_discrete) {
      refuse("against a sample, " + side.name + " must be discrete in every coordinate or in none");
    }
  }
  if (asked != Method::automatic && (asked == Method::counts) != is_discrete) {
    refuse("the method " + std::string(to_string(asked)) + " is not for " + side.name +
           ", which is " + (is_discrete ? "discrete; use counts" : "continuous; use knn"));
  }
  return asked != Method::automatic ? asked : is_discrete ? Method::counts : Method::knn;
}

Method method_for(const Operands& sides, const EstimateOptions& options) {
  for (const Operand& side : sides) {
    if (side.model != nullptr) {
      return method_for_model(side, options.method);
    }
  }
  if (options.method != Method::automatic) {
    return options.method;
  }
  const auto suits = [](const Operand& side) {
    return side.sample == nullptr || suits_counts(*side.sample);
  };
  return !options.neighbors && std::all_of(sides.begin(), sides.end(), suits) ? Method::counts
                                                                              : Method::knn;
}

Method checked_method(const Operands& sides, const EstimateOptions& options) {
  const auto dimension = [](const Operand& side) {
    return side.sample != nullptr  ? side.sample->dimension()
           : side.model != nullptr ? side.model->dimension()
                                   : 0;
  };
  const Index of_p = dimension(sides[Source::p]);
  const Index of_q = dimension(sides[Source::q]);
  if (of_q != 0 && of_p != of_q) {
    refuse("p and q must have the same dimension, but p has " + std::to_string(of_p) +
           " and q has " + std::to_string(of_q));
  }
  const Method method = method_for(sides, options);
  if (method == Method::counts && options.neighbors) {
    refuse("options: neighbors is for knn and knn-textbook, but the method is counts");
  }
  return method;
}

/// Calls `body` for each pair, and names the pair in a refusal if it is one of a list.
template <class Body>
void for_each_pair(Index count, bool from_list, const Body& body) {
  for (Index i = 0; i < count; ++i) {
    try {
      body(i);
    } catch (const std::invalid_argument& error) {
      if (!from_list) {
        throw;
      }
      refuse("pair " + std::to_string(i) + ": " + error.what());
    }
  }
}

/// The pairs of a list share their sample, so their errors may well add up in full.
void add_errors_in_full(const std::vector<PairEstimate>& pairs, EstimateData& data) {
  if (data.reduction == Reduction::none || std::isinf(data.values.front())) {
    return;
  }
  const double divisor = data.reduction == Reduction::mean ? static_cast<double>(pairs.size()) : 1;
  data.std_errors = data.half_widths = {0};
  for (const PairEstimate& pair : pairs) {
    data.std_errors.front() += pair.std_error / divisor;
    data.half_widths.front() += half_width(pair.std_error, pair.degrees_of_freedom) / divisor;
  }
}

EstimateData estimate_pairs(const Formula& formula, const std::vector<Operands>& operands,
                            bool from_list, const EstimateOptions& options) {
  require_options_for_samples(options);
  const Reduction reduction = checked(options.reduction);
  const Index threads = thread_count(options.threads);
  const Index count = std::ssize(operands);
  std::vector<Method> methods(count);
  for_each_pair(count, from_list,
                [&](Index i) { methods[i] = checked_method(operands[i], options); });

  const std::uint64_t seed = options.seed ? *options.seed : fresh_seed();
  Monitor monitor(options.progress, count);
  std::vector<PairEstimate> pairs(count);
  for_each_pair(count, from_list, [&](Index i) {
    const SampleTask task{formula,           operands[i], RandomStream(seed).child(i),
                          options.neighbors, threads,     monitor};
    pairs[i] =
        methods[i] == Method::counts ? estimate_by_counts(task) : estimate_by_knn(task, methods[i]);
    pairs[i].method = methods[i];
    for (const Operand& side : operands[i]) {
      pairs[i].n_samples =
          std::max(pairs[i].n_samples, side.sample != nullptr ? side.sample->size() : 0);
    }
    monitor.finish_pair();
  });

  EstimateData data = reduce(pairs, reduction, from_list);
  add_errors_in_full(pairs, data);
  data.seed = seed;
  if (monitor.stopped()) {
    mark_interrupted(data);
  }
  return data;
}

Operand operand_of(const Side& side, Source source, std::size_t item) {
  if (const std::optional<Sample>& sample = side.sample()) {
    return {.sample = &*sample, .name = name_of(source)};
  }
  return {.model = &Access::model(side.distributions()[item]), .name = name_of(source)};
}

}  // namespace

Estimate estimate_from_samples(const Divergence& divergence, const Side& p, const Side& q,
                               const EstimateOptions& options) {
  const Side& other = p.sample() ? q : p;
  if (other.is_list() && other.distributions().empty()) {
    refuse(std::string(p.sample() ? "q" : "p") + " is an empty list");
  }
  std::vector<Operands> operands(std::max<std::size_t>(other.distributions().size(), 1));
  for (std::size_t i = 0; i < operands.size(); ++i) {
    operands[i] = {operand_of(p, Source::p, i), operand_of(q, Source::q, i)};
  }
  return Estimate(std::make_shared<const EstimateData>(
      estimate_pairs(divergence.detail_formula(), operands, other.is_list(), options)));
}

}  // namespace detail::inline samples

Estimate entropy(const Sample& sample, const EstimateOptions& options) {
  using namespace detail;
  const Operands operands{Operand{.sample = &sample, .name = "the sample"}, Operand{}};
  EstimateData data = estimate_pairs(Divergence::kl().detail_formula(), {operands}, false, options);
  // Unlike negation, this keeps the sign of 0.
  data.values.front() = 0 - data.values.front();
  return Estimate(std::make_shared<const EstimateData>(std::move(data)));
}

}  // namespace relent
