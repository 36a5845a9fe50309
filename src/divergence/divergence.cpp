// The divergences by name.
#include "relent/divergence.hpp"

#include <array>

#include "core/checks.hpp"
#include "core/text.hpp"
#include "divergence/formula.hpp"

namespace relent {
namespace {

struct Entry {
  std::string_view name;
  Divergence (*plain)() = nullptr;
  Divergence (*with_alpha)(double) = nullptr;
};

constexpr double default_alpha = 0.5;

constexpr std::array entries{
    Entry{.name = "kl", .plain = Divergence::kl},
    Entry{.name = "js", .with_alpha = Divergence::js},
    Entry{.name = "geometric-js", .with_alpha = Divergence::geometric_js},
    Entry{.name = "hellinger2", .plain = Divergence::hellinger2},
    Entry{.name = "tv", .plain = Divergence::tv},
    Entry{.name = "chi2", .plain = Divergence::chi2},
    Entry{.name = "renyi", .with_alpha = Divergence::renyi},
};

}  // namespace

Divergence Divergence::named(std::string_view name, std::optional<double> alpha) {
  const Entry& entry = entries[detail::find_name("divergence", name, names())];
  if (entry.with_alpha != nullptr) {
    return entry.with_alpha(alpha.value_or(default_alpha));
  }
  if (alpha) {
    detail::refuse(std::string(entry.name) + " has no alpha, but alpha is given as " +
                   detail::format_number(*alpha));
  }
  return entry.plain();
}

std::vector<std::string_view> Divergence::names() {
  std::vector<std::string_view> names;
  names.reserve(entries.size());
  for (const Entry& entry : entries) {
    names.push_back(entry.name);
  }
  return names;
}

std::string_view Divergence::name() const { return formula_->name(); }

std::optional<double> Divergence::alpha() const { return formula_->alpha(); }

}  // namespace relent
