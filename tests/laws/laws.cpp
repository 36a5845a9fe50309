#include "laws/laws.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <relent/relent.hpp>
#include <sstream>
#include <stdexcept>

#include "laws/random_pairs.hpp"

namespace relent::test {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// A result as the interval that no right result leaves: 3.5 times the 95% one, which is about
/// seven standard errors, and nine digits at most.
struct Bounds {
  double lower = 0;
  double upper = 0;
  bool is_warned = false;
  std::string description{};

  /// The bounds of an increasing function of the result.
  template <class Function>
  [[nodiscard]] Bounds through(const Function& f) const {
    return {f(std::max(lower, 0.0)), f(std::max(upper, 0.0)), is_warned, description};
  }
};

bool exceeds(const Bounds& a, const Bounds& b) {
  return !a.is_warned && !b.is_warned && a.lower > b.upper;
}

class LawChecker {
 public:
  LawChecker(std::uint64_t seed, Index n_samples, LawReport& report)
      : seed_(seed), n_samples_(n_samples), report_(report), pair_(random_pair(seed)) {}

  void check() {
    RandomStream stream = RandomStream(seed_).child(3);
    constexpr std::array names{"kl", "js",   "geometric-js", "hellinger2",
                               "tv", "chi2", "renyi",        "renyi"};
    const std::string name = names[stream() % names.size()];
    const double u = stream() % 3 == 0 ? 0.5 : static_cast<double>(1 + stream() % 99) / 100;
    const double alpha = name == "renyi" && stream() % 2 == 0 ? 1 + 9 * u * u : u;
    const bool has_alpha = name == "js" || name == "geometric-js" || name == "renyi";
    const Divergence divergence =
        Divergence::named(name, has_alpha ? std::optional(alpha) : std::nullopt);

    const Estimate found = automatic(divergence, pair_);
    const Bounds value = bounds_of(divergence, pair_, found);
    ++report_.counts["auto"];
    ++report_.counts[std::isinf(found.value()) ? "auto infinite" : "auto finite"];
    if (value.is_warned) {
      ++report_.counts["auto warned"];
      report_.warned.push_back(value.description);
    }
    check_inequalities(name, alpha, value);
    require_equal("a common shift and scale", value, of(divergence, random_pair(seed_, true)));
    // This hides closed forms and products, so they become the reference for the other methods.
    const std::string doubled = "mixture([0.25, 0.75], [" + pair_.p + ", " + pair_.p + "])";
    require_equal("a mixture of p with itself", value, of(divergence, {doubled, pair_.q}));
    if (!value.is_warned) {
      compare_methods(divergence, found, value);
    }
  }

 private:
  /// `auto` in its own order of methods, but with fewer draws than its default.
  [[nodiscard]] Estimate automatic(const Divergence& divergence, const RandomPair& pair) const {
    const AnyDistribution p = parse_distribution(pair.p);
    const AnyDistribution q = parse_distribution(pair.q);
    if (p.dimension() == 1) {
      return estimate(divergence, p, q, {.seed = seed_});
    }
    for (const Method method : {Method::exact, Method::quadrature}) {
      try {
        return estimate(divergence, p, q, {.method = method, .seed = seed_});
      } catch (const std::invalid_argument& error) {
        if (!std::string_view(error.what()).starts_with("method ")) {
          throw;
        }
      }
    }
    return estimate(divergence, p, q, {.n_samples = n_samples_, .seed = seed_, .threads = 1});
  }

  Bounds bounds_of(const Divergence& divergence, const RandomPair& pair, const Estimate& result) {
    std::ostringstream out;
    out << "\n  relent " << divergence.name() << " '" << pair.p << "' '" << pair.q << "'";
    if (divergence.alpha()) {
      out << " --alpha " << *divergence.alpha();
    }
    out << "\n" << result;
    const double value = result.value();
    if (std::isnan(value) || std::isnan(result.std_error()) || value == -infinity) {
      breach("a value is a number", out.str());
    }
    if (value == infinity) {
      // Such a warning explains the value, and does not excuse it.
      const auto has = [&](const char* code) {
        return std::ranges::count(result.warnings(), code, &Warning::code) > 0;
      };
      return {has("overflow") ? 1e300 : infinity, infinity,
              has("heavy_tail") || has("tolerance_not_met"), out.str()};
    }
    const double margin = 3.5 * (result.interval().upper - value) + 1e-9 * std::abs(value) + 1e-18;
    return {value - margin, value + margin, !result.warnings().empty(), out.str()};
  }

  Bounds of(const Divergence& divergence, const RandomPair& pair) {
    return bounds_of(divergence, pair, automatic(divergence, pair));
  }

  void breach(const std::string& law, const std::string& evidence) {
    ++report_.counts["breach: " + law];
    report_.breaches.push_back("seed " + std::to_string(seed_) + " breaks " + law + evidence);
  }

  void require_at_most(const std::string& law, const Bounds& a, const Bounds& b) {
    if (exceeds(a, b)) {
      breach(law, a.description + b.description);
    }
  }

  void require_equal(const std::string& law, const Bounds& a, const Bounds& b) {
    if (exceeds(a, b) || exceeds(b, a)) {
      breach(law, a.description + b.description);
    }
  }

  /// The inequalities are those of van Erven and Harremoës (2014), "Rényi divergence and
  /// Kullback-Leibler divergence", and of Tsybakov (2009), section 2.4.
  void check_inequalities(const std::string& name, double alpha, const Bounds& value) {
    const RandomPair swapped{pair_.q, pair_.p};
    const auto at_most = [](double x) { return Bounds{x, x}; };
    require_at_most("the range", at_most(0), value);
    if (name == "kl") {
      require_at_most("Pinsker's inequality",
                      of(Divergence::tv(), pair_).through([](double x) { return 2 * x * x; }),
                      value);
    } else if (name == "js") {
      require_at_most("the range", value,
                      at_most(-(1 - alpha) * std::log(alpha) - alpha * std::log1p(-alpha)));
      require_equal("symmetry", value, of(Divergence::js(1 - alpha), swapped));
    } else if (name == "geometric-js") {
      require_equal("symmetry", value, of(Divergence::geometric_js(1 - alpha), swapped));
    } else if (name == "hellinger2" || name == "tv") {
      require_at_most("the range", value, at_most(1));
      require_equal("symmetry", value, of(Divergence::named(name), swapped));
      const Bounds hellinger2 = name == "tv" ? of(Divergence::hellinger2(), pair_) : value;
      const Bounds tv = name == "tv" ? value : of(Divergence::tv(), pair_);
      require_at_most("Le Cam's inequalities", hellinger2, tv);
      require_at_most("Le Cam's inequalities", tv, hellinger2.through([](double x) {
        return x < 1 ? std::sqrt(x * (2 - x)) : 1;
      }));
    } else if (name == "chi2") {
      require_equal("chi2 against renyi 2", value.through([](double x) { return std::log1p(x); }),
                    of(Divergence::renyi(2), pair_));
    } else {
      require_at_most("renyi rising with its order",
                      of(Divergence::renyi(alpha > 1 && alpha < 2 ? 1 : alpha / 2), pair_), value);
      if (alpha < 1) {
        require_equal("symmetry", value,
                      of(Divergence::renyi(1 - alpha), swapped).through([=](double x) {
                        return x * alpha / (1 - alpha);
                      }));
      }
    }
  }

  void compare_methods(const Divergence& divergence, const Estimate& found, const Bounds& value) {
    const AnyDistribution p = parse_distribution(pair_.p);
    const AnyDistribution q = parse_distribution(pair_.q);
    if (found.method() == Method::exact && p.dimension() == 1) {
      const Estimate integrated = estimate(divergence, p, q, {.method = Method::quadrature});
      require_equal("quadrature against a closed form", value,
                    bounds_of(divergence, pair_, integrated));
    }
    for (const Method method : {Method::mc, Method::cv, Method::qmc}) {
      const Estimate result =
          estimate(divergence, p, q,
                   {.method = method, .n_samples = n_samples_, .seed = seed_ + 1, .threads = 1});
      const Bounds other = bounds_of(divergence, pair_, result);
      const std::string name(to_string(method));
      if (std::isinf(found.value()) && std::isinf(result.value())) {
        continue;
      }
      ++report_.counts[name];
      report_.counts[name + " warned"] += other.is_warned ? 1 : 0;
      if (exceeds(other, value) || exceeds(value, other)) {
        ++report_.counts[name + " missed"];
        report_.misses.push_back("seed " + std::to_string(seed_) + value.description +
                                 other.description);
      }
    }
  }

  std::uint64_t seed_;
  Index n_samples_;
  LawReport& report_;
  RandomPair pair_;
};

}  // namespace

double LawReport::rate(const std::string& event, const std::string& base) const {
  return counts.contains(event)
             ? static_cast<double>(counts.at(event)) / static_cast<double>(counts.at(base))
             : 0;
}

void check_laws(std::uint64_t seed, Index n_samples, LawReport& report) {
  try {
    LawChecker(seed, n_samples, report).check();
  } catch (const std::exception& error) {
    const RandomPair pair = random_pair(seed);
    ++report.counts["refused"];
    report.breaches.push_back("seed " + std::to_string(seed) + " is refused: " + error.what() +
                              "\n  '" + pair.p + "' '" + pair.q + "'");
  }
}

}  // namespace relent::test
