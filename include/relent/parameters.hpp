#pragma once

#include <concepts>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace relent {

class AnyDistribution;
class Copula;
class Distribution;

/// A list of rows.
using Matrix = std::vector<std::vector<double>>;

/// The value of one parameter of a distribution. Copies are cheap.
class ParameterValue {
 public:
  /// A later release may add kinds.
  enum class Kind { number, vector, matrix, distributions, copula, distribution };

  ParameterValue(double number = 0) : number_(number) {}
  template <std::integral Whole>
  ParameterValue(Whole number) : number_(static_cast<double>(number)) {}
  ParameterValue(std::vector<double> vector);
  ParameterValue(std::initializer_list<double> vector);
  ParameterValue(Matrix matrix);
  ParameterValue(std::initializer_list<std::initializer_list<double>> rows);
  ParameterValue(std::vector<AnyDistribution> distributions);
  ParameterValue(const Copula& copula);
  template <std::derived_from<Distribution> D, class Any = AnyDistribution>
  ParameterValue(const D& distribution) : ParameterValue(std::vector<Any>{distribution}) {
    kind_ = Kind::distribution;
  }

  [[nodiscard]] Kind kind() const { return kind_; }

  /// Each throws for a value of another kind.
  [[nodiscard]] double number() const;
  [[nodiscard]] const std::vector<double>& vector() const;
  [[nodiscard]] const Matrix& matrix() const;
  [[nodiscard]] const std::vector<AnyDistribution>& distributions() const;
  [[nodiscard]] const Copula& copula() const;
  [[nodiscard]] const AnyDistribution& distribution() const;

  /// As a spec writes it.
  [[nodiscard]] std::string spec() const;

 private:
  template <class T>
  const T& contents(Kind wanted) const;

  Kind kind_ = Kind::number;
  double number_ = 0;
  std::shared_ptr<const void> contents_;
};

/// By the names that a spec uses.
using Parameters = std::map<std::string, ParameterValue, std::less<>>;

struct FitOptions {
  /// The parameters that keep their present values. One inside another is named by its path, as in
  /// "marginals[1].loc" or "copula.theta", and a name covers everything inside it.
  ///
  /// Left unset, it is what is usually known: `loc` for a family on a half-line or of counts, the
  /// ends of a Beta, the bounds of a truncation, the map of an Affine, and a number of trials.
  std::optional<std::vector<std::string>> fixed{};
  /// One for each point, or none. A weight counts as that many points, and may be a fraction.
  std::vector<double> weights{};
  /// One for each point, or none: 0 for an exact value, 1 for "at least" and -1 for "at most".
  std::vector<double> censored{};
};

}  // namespace relent
