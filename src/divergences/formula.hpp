#pragma once

#include <array>
#include <cmath>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "distributions/baseclass/model.hpp"
#include "math/running_sums.hpp"
#include "relent/divergence.hpp"
#include "relent/estimate.hpp"

namespace relent::detail {

/// The side that a point was drawn from.
enum class Source { p, q };
inline constexpr std::array<Source, 2> sources{Source::p, Source::q};
constexpr Source opposite(Source source) { return source == Source::p ? Source::q : Source::p; }

/// Two models on the same space.
struct Pair {
  const Model& p;
  const Model& q;

  [[nodiscard]] const Model& operator[](Source source) const { return source == Source::p ? p : q; }
};

/// An integral that depends on the two densities only through their ratio.
class Integrand {
 public:
  virtual ~Integrand() = default;

  /// The integral is the sum, over the sides that it draws from, of the mean of `sampled`.
  [[nodiscard]] virtual bool draws_from(Source source) const = 0;
  /// `log_ratio` is the log of the source's density over the other's, and may be +inf. The result
  /// points to `room`, or to `log_ratio` if that is the integrand.
  virtual ScaledValues sampled(Source source, Index n, double* log_ratio, double* room) const = 0;
};

using Integrands = std::vector<std::shared_ptr<const Integrand>>;

/// value * e^log_scale
struct Scaled {
  double value = 0;
  double log_scale = 0;

  [[nodiscard]] double plain() const {
    return log_scale == 0 || value == 0
               ? value
               : std::copysign(std::exp(std::log(std::abs(value)) + log_scale), value);
  }
};

/// A divergence, with its derivative in each integral for the propagation of errors.
struct Closing {
  static constexpr int max_integrals = 4;

  double value = 0;
  std::array<Scaled, max_integrals> gradient{};
};

/// A divergence: a few integrals, and a closing step that combines them.
class Formula {
 public:
  Formula(std::string name, std::optional<double> alpha, Integrands integrands)
      : name_(std::move(name)), alpha_(alpha), integrands_(std::move(integrands)) {}
  virtual ~Formula() = default;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::optional<double> alpha() const { return alpha_; }
  [[nodiscard]] const Integrands& integrands() const { return integrands_; }
  [[nodiscard]] bool draws_from(Source source) const;

  /// By default the divergence is its only integral.
  [[nodiscard]] virtual Closing close(std::span<const Scaled> integrals) const;
  [[nodiscard]] virtual std::optional<double> closed_form(const Pair& pair) const;
  /// Why the divergence is infinite, if the two families show that it is.
  [[nodiscard]] virtual std::optional<Warning> why_infinite(const Pair& pair) const;

 private:
  std::string name_;
  std::optional<double> alpha_;
  Integrands integrands_;
};

}  // namespace relent::detail
