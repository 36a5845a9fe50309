#include "api/information.hpp"

#include <algorithm>
#include <cmath>

#include "api/columns.hpp"
#include "core/checks.hpp"
#include "engine/result.hpp"

namespace relent::detail::inline api {

std::vector<Index> joined(std::vector<Index> first, const std::vector<Index>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

void require_kl(const Divergence& divergence, const std::string& user) {
  if (divergence.name() != "kl") {
    refuse("mutual information with " + user + " is for kl alone, but the divergence is " +
           std::string(divergence.name()));
  }
}

Estimate difference_of(const std::vector<Estimate>& added, const std::vector<Estimate>& taken) {
  EstimateData total{{0}, {0}, {0}, Reduction::sum, added[0].method(), 0, added[0].seed()};
  const auto add = [&](const Estimate& term, double sign) {
    total.values[0] += sign * term.value();
    total.std_errors[0] = std::hypot(total.std_errors[0], term.std_error());
    total.half_widths[0] = std::hypot(total.half_widths[0], term.interval().upper - term.value());
    total.method = total.method == Method::exact ? term.method() : total.method;
    total.n_samples = std::max(total.n_samples, term.n_samples());
    for (Warning warning : term.warnings()) {
      if (sign < 0 && (warning.code == "lower_bound" || warning.code == "upper_bound")) {
        const bool is_low = warning.code == "upper_bound";
        warning = {is_low ? "lower_bound" : "upper_bound",
                   std::string("The true value may lie ") + (is_low ? "above" : "below") +
                       " the interval, because a term that is taken off is only a bound."};
      }
      if (std::ranges::count(total.warnings, warning.code, &Warning::code) == 0) {
        total.warnings.push_back(std::move(warning));
      }
    }
  };
  std::ranges::for_each(added, [&](const Estimate& term) { add(term, 1); });
  std::ranges::for_each(taken, [&](const Estimate& term) { add(term, -1); });
  if (!std::isfinite(total.values[0])) {
    refuse("mutual information: a term of the chain rule is infinite");
  }
  return to_estimate(std::move(total));
}

Estimate by_chain_rule(const Coordinates& parts, const Divergence& divergence,
                       const EstimateOptions& options, const PlainInformation& plain) {
  EstimateSequence sequence(options, parts.given.empty() ? 1 : 2);
  const auto with = [&](const std::vector<Index>& y) {
    return sequence.next([&](const EstimateOptions& own) { return plain(parts.x, y, own); });
  };
  if (parts.given.empty()) {
    return with(parts.y);
  }
  require_kl(divergence, "given columns");
  const Estimate whole = with(joined(parts.y, parts.given));
  return difference_of({whole}, {with(parts.given)});
}

}  // namespace relent::detail::inline api
