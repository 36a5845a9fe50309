#include "laws/random_pairs.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <functional>
#include <numeric>
#include <relent/random.hpp>
#include <vector>

namespace relent::test {
namespace {

std::string text(double x) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), x).ptr};
}

std::string list(int n, const std::function<std::string(int)>& item) {
  std::string all = "[";
  for (int i = 0; i < n; ++i) {
    all += (i > 0 ? ", " : "") + item(i);
  }
  return all + "]";
}

std::string call(const std::string& name, std::initializer_list<std::string> arguments) {
  const std::string all =
      list(static_cast<int>(arguments.size()), [&](int i) { return arguments.begin()[i]; });
  return name + "(" + all.substr(1, all.size() - 2) + ")";
}

double between(RandomStream& stream, double lower, double upper) {
  return lower + (upper - lower) * stream.uniform();
}

int pick(RandomStream& stream, int n) { return static_cast<int>(stream() % n); }

enum class Domain { line, integers, vectors, mixed_vectors, simplex, counts };

/// What the two sides of a pair have in common.
struct Setting {
  Domain domain = Domain::line;
  int dimension = 1;
  int trials = 1;
  /// Parameters lie within this many powers of ten of their typical values.
  double decades = 1;
  /// A power of two, in which every length is given.
  double unit = 1;
  /// A whole number of units.
  double shift = 0;
  /// Whether every `loc` is the same, so that supports often share an edge.
  bool shares_loc = false;
};

/// Writes one side. Two sides with one `stream` have the same structure, and their parameters
/// differ by the relative amount `jitter`.
class SideWriter {
 public:
  SideWriter(const Setting& setting, const RandomStream& stream, double jitter)
      : setting_(setting), stream_(stream), noise_(stream.child(0)), jitter_(jitter) {}

  std::string write(Domain domain, int depth = 0) {
    if (depth < 2 && chance(depth == 0 ? 0.25 : 0.12)) {
      const int n = 2 + pick(stream_, 2);
      return call("mixture",
                  {probabilities(n), list(n, [&](int) { return write(domain, depth + 1); })});
    }
    const int d = setting_.dimension;
    switch (domain) {
      case Domain::line:
        return continuous();
      case Domain::integers:
        return discrete();
      case Domain::simplex:
        return call("dirichlet", {list(d, [&](int) { return shape(); })});
      case Domain::counts:
        return call("multinomial", {text(setting_.trials), probabilities(d, true)});
      default:
        break;
    }
    const auto marginal = [&](int i) {
      return write(domain == Domain::mixed_vectors && i == 0 ? Domain::integers : Domain::line,
                   depth + 1);
    };
    if (domain == Domain::mixed_vectors || chance(0.25)) {
      return call("joint_independent", {list(d, marginal)});
    }
    if (chance(d > 2 ? 0.8 : 0.6)) {
      return normal_vector();
    }
    // A draw of a copula joint needs quantiles, and those of a mixture are slow.
    const auto seldom_mixed = [&](int i) { return chance(0.1) ? marginal(i) : continuous(); };
    return call("joint_copula", {list(d, seldom_mixed), copula()});
  }

 private:
  bool chance(double probability) { return stream_.uniform() < probability; }
  double jittered(double x) { return x * std::exp(jitter_ * between(noise_, -1, 1)); }
  double positive(double typical = 1) {
    return jittered(typical * std::pow(10, setting_.decades * between(stream_, -1, 1)));
  }
  std::string shape() { return text(positive(2)); }
  std::string scale() { return text(positive() * setting_.unit); }

  /// A multiple of 2^-30 units, to which the shift adds exactly.
  std::string loc(bool may_be_shared = true) {
    const double size = positive();
    const double signed_size = chance(0.5) ? size : -size;
    const double offset =
        setting_.shares_loc && may_be_shared ? 0 : std::round(0x1p30 * signed_size) * 0x1p-30;
    return text((offset + setting_.shift) * setting_.unit);
  }

  std::string probabilities(int n, bool allow_zero = false) {
    std::vector<double> weights(n, 1);
    for (int i = 1; i < n; ++i) {
      weights[i] = jittered(chance(0.15) ? std::pow(10, between(stream_, -10, -2))
                                         : between(stream_, 0.1, 3));
      weights[i] *= allow_zero && chance(0.1) ? 0 : 1;
    }
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    return list(n, [&](int i) { return text(weights[i] / total); });
  }

  /// A family of input models, or another under a truncation or a reflection.
  std::string for_inputs() {
    constexpr std::array plain{"gumbel_r", "gumbel_l", "half_normal"};
    const int kind = pick(stream_, 11);
    const double size = positive();
    switch (kind) {
      case 3:
        return call("triangular", {text(chance(0.2) ? 0 : 1 / (1 + size)), loc(), scale()});
      case 4:
        return call("generalized_pareto",
                    {text(jittered(between(stream_, -2, 2))), loc(), scale()});
      case 5:
        return call("inverse_gamma", {shape(), loc(), scale()});
      case 6:
        return call("log_uniform", {text(size), text(size * (1 + positive())), loc(), scale()});
      case 7:
        return call("skew_normal", {text(chance(0.5) ? size : -size), loc(), scale()});
      case 8:
        return call("affine",
                    {call(chance(0.5) ? "gamma" : "lognormal", {shape()}), loc(), "-" + scale()});
      case 9:
      case 10: {
        const std::string base =
            kind == 9 ? call("weibull", {text(1 / (0.3 + size))}) : call("student_t", {shape()});
        const double lower = jittered(between(stream_, 0, 3));
        return call(
            "affine",
            {call("truncated", {base, text(lower), chance(0.4) ? "inf" : text(lower + positive())}),
             loc(), scale()});
      }
      default:
        return call(plain[kind], {loc(), scale()});
    }
  }

  std::string continuous() {
    if (chance(0.3)) {
      return for_inputs();
    }
    constexpr std::array plain{"normal",  "laplace",     "logistic", "cauchy",  "normal",
                               "uniform", "exponential", "levy",     "maxwell", "rayleigh"};
    constexpr std::array shaped{"gamma",  "chi_square", "inverse_gauss", "lognormal",
                                "pareto", "student_t",  "weibull"};
    const int kind = pick(stream_, 20);
    if (kind < 10) {
      return call(plain[kind], {loc(), scale()});
    }
    if (kind < 17) {
      return call(shaped[kind - 10], {shape(), loc(), scale()});
    }
    if (kind == 17) {
      return call("beta", {shape(), shape(), loc(), scale()});
    }
    if (kind == 18) {
      const double c = jittered(between(stream_, -2, 2));
      return call("generalized_extreme", {text(chance(0.3) ? 0 : c), loc(), scale()});
    }
    const double a = jittered(between(stream_, -4, 4) * setting_.decades);
    const double b = a + positive();
    return call("truncated_normal", {text(a), chance(0.3) ? "inf" : text(b), loc(), scale()});
  }

  std::string discrete() {
    const int kind = pick(stream_, 8);
    if (kind > 4) {
      const std::string p = text(1 / (1 + positive()));
      return kind == 5   ? call("negative_binomial", {shape(), p})
             : kind == 6 ? call(chance(0.3) ? "bernoulli" : "geometric", {p})
                         : call("truncated", {call("poisson", {shape()}), text(pick(stream_, 4))});
    }
    if (kind < 2) {
      return call("poisson", {text(positive(3) * positive()), text(chance(0.1) ? 1 : 0)});
    }
    if (kind == 4) {
      return call("categorical", {probabilities(2 + pick(stream_, 6), true)});
    }
    const double n = setting_.shares_loc
                         ? setting_.trials
                         : std::ceil(std::pow(10, between(stream_, 0, 2 * setting_.decades)));
    return call("binomial", {text(n), text(1 / (1 + positive()))});
  }

  /// The correlation of coordinates i and j is rho^|i - j|.
  std::string normal_vector() {
    const int d = setting_.dimension;
    const double rho = std::tanh(jittered(between(stream_, -2, 2)));
    std::vector<double> deviations(d);
    for (double& deviation : deviations) {
      deviation = std::sqrt(positive()) * setting_.unit;
    }
    const auto row = [&](int i) {
      return list(d, [&](int j) {
        return text(deviations[i] * deviations[j] * std::pow(rho, std::abs(i - j)));
      });
    };
    const std::string centre = list(d, [&](int) { return loc(false); });
    return chance(0.2) ? call("multivariate_t", {centre, list(d, row), shape()})
                       : call("multivariate_normal", {centre, list(d, row)});
  }

  std::string copula() {
    const double theta = jittered(std::pow(10, between(stream_, -1.3, 1)));
    const bool is_negative = chance(0.3) && setting_.dimension == 2;
    const int kind = pick(stream_, 5);
    if (kind > 2) {
      const std::string corr = text((is_negative ? -theta : theta) / (1 + theta));
      return kind == 3 ? call("gaussian_copula", {corr})
                       : call("t_copula", {corr, text(1 + positive(3))});
    }
    return kind == 0   ? call("clayton", {text(is_negative ? -theta / (1 + theta) : theta)})
           : kind == 1 ? call("frank", {text(is_negative ? -theta : theta)})
                       : call("gumbel", {text(1 + theta)});
  }

  const Setting& setting_;
  RandomStream stream_;
  RandomStream noise_;
  double jitter_;
};

}  // namespace

RandomPair random_pair(std::uint64_t seed, bool moved) {
  using enum Domain;
  constexpr std::array domains{line,     line,          line,     line,    line,    line,
                               line,     line,          line,     line,    line,    line,
                               integers, integers,      integers, vectors, vectors, vectors,
                               vectors,  mixed_vectors, simplex,  counts};
  RandomStream stream(seed);
  Setting setting{.domain = domains[pick(stream, domains.size())],
                  .dimension = std::max(2, pick(stream, 6)),
                  .trials = static_cast<int>(std::pow(10, between(stream, 0, 3))),
                  .decades = std::array{0.3, 1.0, 1.0, 2.0, 3.0}[pick(stream, 5)],
                  .unit = std::ldexp(1, pick(stream, 21) - 10),
                  .shares_loc = pick(stream, 2) == 0};
  const double factor = std::ldexp(1, pick(stream, 81) - 40);
  const double shift = pick(stream, 201) - 100;
  if (moved) {
    setting.unit *= factor;
    setting.shift = shift;
  }
  const bool is_near = pick(stream, 4) == 0;
  const double jitter = is_near ? std::pow(10, between(stream, -5, 0)) : 0;
  return {SideWriter(setting, stream.child(1), 0).write(setting.domain),
          SideWriter(setting, stream.child(is_near ? 1 : 2), jitter).write(setting.domain)};
}

}  // namespace relent::test
