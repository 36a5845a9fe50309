#include "estimators/classifier/ratio_tail.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace relent::detail::inline classifier {

RatioTail::RatioTail(const PooledRows& rows, const std::vector<double>& log_ratios, Source source)
    : rows_(rows), source_(source) {
  for (const Index row : rows.order()) {
    ranked_.emplace_back(source == Source::p ? log_ratios[row] : -log_ratios[row], row);
  }
  std::ranges::stable_sort(ranked_, std::greater(), &std::pair<double, Index>::first);
}

Unseen RatioTail::beyond(double count) const {
  double allowed = count / rows_.effective_size(opposite(source_));
  Unseen unseen;
  for (const auto& [ratio, row] : ranked_) {
    if (rows_.side(row) == source_) {
      unseen.share += rows_.weight(row);
      unseen.excess += rows_.weight(row) * ratio;
    } else if ((allowed -= rows_.weight(row)) < 0) {
      unseen.excess -= unseen.share * ratio;
      break;
    }
  }
  return unseen;
}

// Near its corner, the ROC curve is taken as a power law: the side has the mass S ~ t^γ where the
// other has t. The log ratio there has an exponential tail with the mean (1 - γ) / γ. Odds stand
// for the masses, so that γ does not fall to 0 merely because S nears 1.
double RatioTail::unseen_growth() const {
  const double size = rows_.effective_size(opposite(source_));
  constexpr double near = 5;
  const double far = std::min(65.0, size / 4);
  if (far < 3 * near) {
    return 0;
  }
  const auto share_before = [&](double rank) {
    return beyond(rank - 0.5).share + 1 / rows_.effective_size(source_);
  };
  const auto log_odds = [](double mass) { return std::log(mass / std::max(1 - mass, 0.01)); };
  const double share = share_before(near);
  const double power = std::clamp((log_odds(share_before(far)) - log_odds(share)) /
                                      (log_odds(far / size) - log_odds(near / size)),
                                  0.15, 1.0);
  // The tail is often heavier than an exponential. On heavy-tailed pairs, the bias was about 1.5
  // times the exponential's part.
  return 1.5 * std::max(share - near / size, 0.0) * (1 - power) / power;
}

}  // namespace relent::detail::inline classifier
