#include "relent/spec.hpp"

#include "relent/detail/arguments.hpp"
#include "spec/bind_family.hpp"
#include "spec/syntax_tree.hpp"

namespace relent {
namespace {

using detail::SpecSource;
using detail::Syntax;
using detail::SyntaxKind;
using detail::SyntaxTree;

double bind_number(Syntax value) {
  if (value.kind() != SyntaxKind::number) {
    value.refuse_kind("the value", "a number");
  }
  return value.number();
}

template <class Bind>
auto bind_items(Syntax list, Bind bind) {
  if (list.begin() == list.end()) {
    list.refuse("the list is empty");
  }
  return detail::read_list(list, bind);
}

}  // namespace

AnyDistribution parse_distribution(std::string_view text) {
  return detail::bind_distribution(SyntaxTree(SpecSource::literal_or_file(text)).root());
}

Side parse_side(std::string_view text) {
  const SyntaxTree tree(SpecSource::literal_or_file(text));
  if (tree.root().kind() == SyntaxKind::list) {
    // A list of priors is often one distribution many times, which then takes the memory of one.
    std::optional<AnyDistribution> last;
    std::string_view last_text;
    return bind_items(tree.root(), [&](Syntax item) {
      if (!last || item.text_up_to_next() != last_text) {
        last = detail::bind_distribution(item);
        last_text = item.text_up_to_next();
      }
      return *last;
    });
  }
  return detail::bind_distribution(tree.root());
}

double detail::parse_number(std::string_view text) {
  return bind_number(SyntaxTree(SpecSource::literal(text)).root());
}

std::vector<double> detail::parse_point(std::string_view text) {
  const SyntaxTree tree(SpecSource::literal(text));
  if (tree.root().kind() == SyntaxKind::list) {
    return bind_items(tree.root(), bind_number);
  }
  return {bind_number(tree.root())};
}

std::vector<FamilyDescription> families() {
  std::vector<FamilyDescription> descriptions;
  for (const detail::Family* family : detail::all_families()) {
    descriptions.push_back({.name = std::string(family->name),
                            .signature = detail::signature(*family),
                            .aliases = {family->aliases.begin(), family->aliases.end()}});
  }
  return descriptions;
}

}  // namespace relent
