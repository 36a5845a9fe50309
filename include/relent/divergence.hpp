#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace relent {

namespace detail {
inline namespace divergence {
class Formula;
}  // namespace divergence
}  // namespace detail

/// What to compute between p and q. Logarithms are natural.
class Divergence {
 public:
  /// The integral of p log(p/q).
  static Divergence kl();
  /// (1-a) KL(p, m) + a KL(q, m) with m = a p + (1-a) q. The weights are crossed, so alpha 0 gives
  /// KL(p, q), alpha 1 gives KL(q, p), and 0.5 the usual Jensen-Shannon divergence.
  static Divergence js(double alpha = 0.5);
  /// (1-a) KL(p, g) + a KL(q, g) with g proportional to p^a q^(1-a).
  static Divergence geometric_js(double alpha = 0.5);
  /// Half the integral of (sqrt(p) - sqrt(q))^2.
  static Divergence hellinger2();
  /// Half the integral of |p - q|.
  static Divergence tv();
  /// The integral of p^2 / q, less 1.
  static Divergence chi2();
  /// The log of the integral of p^a q^(1-a), over a - 1. Alpha is positive, and 1 gives KL.
  static Divergence renyi(double alpha = 0.5);

  /// The integral of q f(p/q). `f` is given r = log(p/q), so KL is `r * exp(r)`, and is called from
  /// several threads at once. It sees only |r| <= 700, or less if it overflows sooner. Beyond that
  /// its trend is continued, which is exact for powers and logarithms of the ratio.
  static Divergence f_divergence(const std::string& name, const std::function<double(double)>& f);

  /// The divergence of one of `names()`. Giving an alpha to one that has none is an error.
  static Divergence named(std::string_view name, std::optional<double> alpha = std::nullopt);
  static std::vector<std::string_view> names();

  /// As the command line spells it: "geometric-js".
  [[nodiscard]] std::string_view name() const;
  [[nodiscard]] std::optional<double> alpha() const;

  // The rest is for the library and is not part of the interface.
  explicit Divergence(std::shared_ptr<const detail::Formula> formula)
      : formula_(std::move(formula)) {}
  [[nodiscard]] const detail::Formula& detail_formula() const { return *formula_; }

 private:
  std::shared_ptr<const detail::Formula> formula_;
};

}  // namespace relent
