#include "relent/parameters.hpp"

#include <utility>

#include "core/checks.hpp"
#include "core/text.hpp"
#include "distributions/model/family.hpp"
#include "relent/any_distribution.hpp"
#include "relent/copula.hpp"

namespace relent {
namespace {

template <class Item, class Format>
std::string format_list(const std::vector<Item>& items, const Format& format) {
  std::string text = "[";
  for (const Item& item : items) {
    text.append(text.size() > 1 ? ", " : "").append(format(item));
  }
  return text + "]";
}

std::string format_vector(const std::vector<double>& vector) {
  return format_list(vector, detail::format_number);
}

void require_kind(ParameterValue::Kind kind, ParameterValue::Kind wanted) {
  if (kind != wanted) {
    detail::refuse("the parameter is " + detail::describe(kind) + ", and not " +
                   detail::describe(wanted));
  }
}

}  // namespace

ParameterValue::ParameterValue(std::vector<double> vector)
    : kind_(Kind::vector), contents_(std::make_shared<std::vector<double>>(std::move(vector))) {}

ParameterValue::ParameterValue(std::initializer_list<double> vector)
    : ParameterValue(std::vector<double>(vector)) {}

ParameterValue::ParameterValue(Matrix matrix)
    : kind_(Kind::matrix), contents_(std::make_shared<Matrix>(std::move(matrix))) {}

ParameterValue::ParameterValue(std::initializer_list<std::initializer_list<double>> rows)
    : ParameterValue(Matrix(rows.begin(), rows.end())) {}

ParameterValue::ParameterValue(std::vector<AnyDistribution> distributions)
    : kind_(Kind::distributions),
      contents_(std::make_shared<std::vector<AnyDistribution>>(std::move(distributions))) {}

ParameterValue::ParameterValue(const Copula& copula)
    : kind_(Kind::copula), contents_(std::make_shared<Copula>(copula)) {}

template <class T>
const T& ParameterValue::contents(Kind wanted) const {
  require_kind(kind_, wanted);
  return *static_cast<const T*>(contents_.get());
}

double ParameterValue::number() const {
  require_kind(kind_, Kind::number);
  return number_;
}

const std::vector<double>& ParameterValue::vector() const {
  return contents<std::vector<double>>(Kind::vector);
}

const Matrix& ParameterValue::matrix() const { return contents<Matrix>(Kind::matrix); }

const std::vector<AnyDistribution>& ParameterValue::distributions() const {
  return contents<std::vector<AnyDistribution>>(Kind::distributions);
}

const Copula& ParameterValue::copula() const { return contents<Copula>(Kind::copula); }

const AnyDistribution& ParameterValue::distribution() const {
  return contents<std::vector<AnyDistribution>>(Kind::distribution).front();
}

std::string ParameterValue::spec() const {
  switch (kind_) {
    case Kind::number:
      return detail::format_number(number_);
    case Kind::vector:
      return format_vector(vector());
    case Kind::matrix:
      return format_list(matrix(), format_vector);
    case Kind::distributions:
      return format_list(distributions(), [](const AnyDistribution& item) { return item.spec(); });
    case Kind::distribution:
      return distribution().spec();
    case Kind::copula:
      break;
  }
  return copula().spec();
}

}  // namespace relent
