#include "distributions/model/tail_expansion.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <tuple>

namespace relent::detail::inline model {
namespace {

auto speed_of(const TailTerm& term) { return std::tie(term.rate, term.power, term.log_power); }

/// The sum of terms of one speed, which is 0 if it is lost in their rounding.
TailTerm sum_of_like_terms(std::span<TailTerm> terms) {
  TailTerm sum = std::ranges::max(terms, {}, &TailTerm::log_factor);
  for (TailTerm& term : terms) {
    if (term.log_factor != sum.log_factor) {
      term.coefficient *= std::exp(term.log_factor - sum.log_factor);
    }
  }
  // The largest come first, so that they cancel before they can swallow the smallest. A power law
  // t^(1 - a) is given as two terms for this reason: an `a` of 1e-20 still decides.
  std::ranges::sort(terms, std::ranges::greater(),
                    [](const TailTerm& term) { return std::abs(term.coefficient); });
  const long double rounding =
      8 * std::numeric_limits<long double>::epsilon() * (1 + std::abs(sum.log_factor));
  long double size = 0;
  sum.coefficient = 0;
  for (const TailTerm& term : terms) {
    sum.coefficient += term.coefficient;
    size += std::abs(term.coefficient);
    if (std::abs(sum.coefficient) < rounding * size) {
      sum.coefficient = size = 0;
    }
  }
  return sum;
}

}  // namespace

void TailTerm::multiply_by_power(long double base, long double exponent) {
  // A plain product is more accurate, and these bounds leave room for the weights in a sum.
  const long double product = coefficient * std::pow(base, exponent);
  if (std::abs(product) > 1e-2000L && std::abs(product) < 1e2000L) {
    coefficient = product;
  } else {
    log_factor += exponent * std::log(base);
  }
}

void add_terms(TailExpansion& sum, const TailExpansion& terms, long double weight) {
  for (const TailTerm& term : terms) {
    sum.push_back(term);
    sum.back().coefficient *= weight;
  }
}

void subtract_shifted_power(TailExpansion& sum, long double shift, long double scale,
                            double power) {
  constexpr int most_terms = 1024;
  TailTerm term{.coefficient = -1, .power = power};
  term.multiply_by_power(scale, -power);
  sum.push_back(term);
  for (int k = 1; shift != 0 && k < most_terms && k < power && power - k < term.power; ++k) {
    term.multiply_by_power(std::abs(shift) * term.power / k, 1);
    term.coefficient *= shift > 0 ? -1 : 1;
    term.power = power - k;
    sum.push_back(term);
  }
}

// A term's power of the logarithm is at most 2, and at most 1 beside a power of t, which is then 1.
// So log((t - shift) / scale) may be taken for log t - log scale.
TailExpansion substituted(const TailExpansion& terms, long double shift, long double scale) {
  TailExpansion sum;
  for (const TailTerm& term : terms) {
    TailExpansion powers;
    subtract_shifted_power(powers, shift, scale, term.power);
    if (term.power == 1 && term.log_power > 0) {
      powers.push_back({.coefficient = shift / scale});
    }
    for (TailTerm part : powers) {
      part.coefficient *= -term.coefficient;
      part.rate = term.rate / scale;
      part.log_factor += term.log_factor - part.rate * shift;
      for (auto logs = static_cast<int>(term.log_power); logs >= 0; --logs) {
        part.log_power = logs;
        if (logs > 0 || part.power > 0 || part.rate > 0) {
          sum.push_back(part);
        }
        part.coefficient *= -std::log(scale) * logs / (term.log_power - logs + 1);
      }
    }
  }
  return sum;
}

TailTerm leading_term(TailExpansion sum) {
  std::erase_if(sum, [](const TailTerm& term) { return term.coefficient == 0; });
  for (auto rest = sum.begin(); rest != sum.end();) {
    const TailTerm fastest = *std::ranges::max_element(rest, sum.end(), {}, speed_of);
    const auto slower = std::partition(
        rest, sum.end(), [&](const TailTerm& term) { return speed_of(term) == speed_of(fastest); });
    if (const TailTerm term = sum_of_like_terms({rest, slower}); term.coefficient != 0) {
      return term;
    }
    rest = slower;
  }
  return {};
}

}  // namespace relent::detail::inline model
