#include "estimators/quadrature/kronrod.hpp"

#include <boost/math/quadrature/gauss_kronrod.hpp>
#include <cstdlib>

namespace relent::detail::inline quadrature {
namespace {

constexpr int last_node = KronrodRule::size - 1;

KronrodRule::Row probe_error(const KronrodRule::Row& nodes, int probe) {
  const double blind_width = 1 + nodes[1];
  KronrodRule::Row row{};
  row[probe] = blind_width;
  for (int i = 1; i < last_node; ++i) {
    row[i] = -blind_width;
    for (int j = 1; j < last_node; ++j) {
      row[i] *= i == j ? 1 : (nodes[probe] - nodes[j]) / (nodes[i] - nodes[j]);
    }
  }
  return row;
}

KronrodRule make_rule() {
  using Kronrod = boost::math::quadrature::gauss_kronrod<double, 21>;
  using Gauss = boost::math::quadrature::gauss<double, 10>;
  constexpr int centre = last_node / 2;
  KronrodRule rule;
  for (int i = 1; i < last_node; ++i) {
    const int k = std::abs(i - centre);
    rule.nodes[i] = i < centre ? -Kronrod::abscissa()[k] : Kronrod::abscissa()[k];
    rule.weights[i] = Kronrod::weights()[k];
    rule.errors[0][i] = rule.weights[i] - (k % 2 == 1 ? Gauss::weights()[k / 2] : 0);
  }
  rule.nodes[last_node] = 1 - 1e-10;
  rule.nodes[0] = -rule.nodes[last_node];
  rule.errors[1] = probe_error(rule.nodes, 0);
  rule.errors[2] = probe_error(rule.nodes, last_node);
  return rule;
}

}  // namespace

const KronrodRule& kronrod_rule() {
  static const KronrodRule rule = make_rule();
  return rule;
}

}  // namespace relent::detail::inline quadrature
