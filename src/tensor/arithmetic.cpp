// Arithmetic and comparisons. In a gradient, `g` is the gradient in the result.
#include <utility>

#include "core/checks.hpp"
#include "core/text.hpp"
#include "relent/operations.hpp"
#include "tensor/broadcast.hpp"
#include "tensor/combine.hpp"
#include "tensor/derivative.hpp"

namespace relent {

using namespace detail;

namespace {

/// The gradient in one operand, in the result's shape.
using Partial = Tensor (*)(const Tensor& g, const Tensor& a, const Tensor& b);

Tensor binary(Binary operation, const Tensor& a, const Tensor& b, Partial in_a, Partial in_b) {
  Tensor out = combine(operation, a, b);
  if (!is_recorded({a, b})) {
    return out;
  }
  return record(std::move(out), {a, b}, [in_a, in_b](const Tensor& g, Inputs operands) {
    const auto gradient = [&](const Tensor& x, Partial in_x) {
      return x.requires_grad() ? sum_to(in_x(g, operands[0], operands[1]), x.shape()) : Tensor();
    };
    return std::array{gradient(operands[0], in_a), gradient(operands[1], in_b)};
  });
}

Tensor unchanged(const Tensor& g, const Tensor&, const Tensor&) { return g; }

Tensor chain(const Tensor& g, const Tensor& slope) { return combine(Binary::chain, g, slope); }

Tensor if_a_is_larger(const Tensor& g, const Tensor& a, const Tensor& b) {
  return chain(g, combine(Binary::share, a, b));
}

Tensor if_b_is_larger(const Tensor& g, const Tensor& a, const Tensor& b) {
  return chain(g, combine(Binary::share, b, a));
}

/// -g a / b^2, in float64 and without b^2, which overflows long before the result does.
template <class Numerator>
Tensor in_denominator(const Tensor& g, const Numerator& a, const Tensor& b) {
  const Tensor wide = b.to(DType::float64);
  return combine(Binary::chain_inverse, chain(g, a / wide), -wide);
}

}  // namespace

Tensor operator+(const Tensor& a, const Tensor& b) {
  return binary(Binary::add, a, b, unchanged, unchanged);
}

Tensor operator-(const Tensor& a, const Tensor& b) {
  return binary(Binary::subtract, a, b, unchanged,
                [](const Tensor& g, const Tensor&, const Tensor&) { return -g; });
}

Tensor operator*(const Tensor& a, const Tensor& b) {
  return binary(
      Binary::multiply, a, b,
      [](const Tensor& g, const Tensor&, const Tensor& right) { return chain(g, right); },
      [](const Tensor& g, const Tensor& left, const Tensor&) { return chain(g, left); });
}

Tensor operator/(const Tensor& a, const Tensor& b) {
  return binary(
      Binary::divide, a, b,
      [](const Tensor& g, const Tensor&, const Tensor& right) {
        return combine(Binary::chain_inverse, g, right);
      },
      in_denominator<Tensor>);
}

Tensor operator+(const Tensor& a, double b) {
  return with_gradient(combine(Binary::add, a, b), a, [](const Tensor& g) { return g; });
}

Tensor operator-(const Tensor& a, double b) { return a + -b; }

Tensor operator*(const Tensor& a, double b) {
  return with_gradient(combine(Binary::multiply, a, b), a, [b](const Tensor& g) { return g * b; });
}

Tensor operator/(const Tensor& a, double b) {
  return with_gradient(combine(Binary::divide, a, b), a, [b](const Tensor& g) { return g / b; });
}

Tensor operator+(double a, const Tensor& b) { return b + a; }

Tensor operator-(double a, const Tensor& b) {
  return with_gradient(combine(Binary::subtract, a, b), b, [](const Tensor& g) { return -g; });
}

Tensor operator*(double a, const Tensor& b) { return b * a; }

Tensor operator/(double a, const Tensor& b) {
  return with_gradient(combine(Binary::divide, a, b), b,
                       [a, b](const Tensor& g) { return in_denominator(g, a, b); });
}

Tensor operator-(const Tensor& x) { return x * -1; }

Tensor maximum(const Tensor& a, const Tensor& b) {
  return binary(Binary::maximum, a, b, if_a_is_larger, if_b_is_larger);
}

Tensor minimum(const Tensor& a, const Tensor& b) {
  return binary(Binary::minimum, a, b, if_b_is_larger, if_a_is_larger);
}

Tensor clip(const Tensor& x, double lower, double upper) {
  if (!(lower <= upper)) {
    refuse("clip: lower must be at most upper, but they are " + format_number(lower) + " and " +
           format_number(upper));
  }
  Tensor out = combine(Binary::minimum, combine(Binary::maximum, x, lower), upper);
  if (!is_recorded({x})) {
    return out;
  }
  return with_gradient(out, x, [x, clipped = out.detach()](const Tensor& g) {
    return chain(g, combine(Binary::same, x, clipped));
  });
}

Tensor relu(const Tensor& x) {
  return with_gradient(combine(Binary::maximum, x, 0), x,
                       [x](const Tensor& g) { return combine(Binary::where_positive, g, x); });
}

}  // namespace relent
