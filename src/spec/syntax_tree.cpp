#include "spec/syntax_tree.hpp"

#include <utility>

#include "core/checks.hpp"
#include "relent/types.hpp"
#include "spec/spec_tokens.hpp"

namespace relent::detail::inline spec {

/// Recursive descent, which the limit on nesting keeps shallow.
class SyntaxTree::Parser {
 public:
  explicit Parser(SyntaxTree& tree) : tree_(tree), rest_(tree.source_.text()) {}

  void parse() {
    static_assert(sizeof(Node) == 8 && limits::spec_bytes < Index{1} << 29);
    advance(0);
    parse_value();
    if (!rest_.empty()) {
      const char* const hint = rest_.starts_with(',') ? "; a list needs brackets, [a, b]" : "";
      tree_.refuse_at(position(), 0, mismatch("the end of the text") + hint);
    }
  }

 private:
  struct Bracket {
    std::size_t position;
    std::size_t node;
  };

  [[nodiscard]] std::size_t position() const { return tree_.source_.text().size() - rest_.size(); }

  void advance(std::size_t length) {
    rest_.remove_prefix(length);
    rest_.remove_prefix(blank_length(rest_));
  }

  bool accept(char mark) {
    const bool found = rest_.starts_with(mark);
    if (found) {
      advance(1);
    }
    return found;
  }

  [[nodiscard]] std::string mismatch(const std::string& wanted) const {
    return "expected " + wanted + ", but " +
           (rest_.empty() ? "the text is empty" : "found " + quote_excerpt(rest_));
  }

  [[noreturn]] void fail(const std::string& cause) const {
    tree_.refuse_at(position(), tree_.nodes_.size() - 1, cause);
  }

  [[noreturn]] void fail_expecting(const std::string& wanted) const {
    if (rest_.empty() && depth_ > 0) {
      const std::string_view opened = tree_.source_.text().substr(innermost_.position);
      tree_.refuse_at(innermost_.position, innermost_.node,
                      "unclosed bracket: " + quote_excerpt(opened) + " needs a '" +
                          closer(opened.front()) + "'");
    }
    fail(mismatch(wanted));
  }

  static char closer(char opener) { return opener == '[' ? ']' : ')'; }

  std::size_t open_node(SyntaxKind kind) {
    tree_.nodes_.push_back(Node{static_cast<std::uint32_t>(position()), 0, kind});
    return tree_.nodes_.size() - 1;
  }

  void close_node(std::size_t node) {
    tree_.nodes_[node].end = static_cast<std::uint32_t>(tree_.nodes_.size());
  }

  void parse_value() {
    const std::size_t node = open_node(SyntaxKind::number);
    if (rest_.starts_with('[') || rest_.starts_with('(')) {
      tree_.nodes_[node].kind = SyntaxKind::list;
      const bool round = rest_.starts_with('(');
      const bool lone = parse_brackets(node, [this] { parse_value(); });
      if (round && lone) {
        tree_.nodes_[node].kind = SyntaxKind::group;
      }
    } else if (accept('?')) {
      tree_.nodes_[node].kind = SyntaxKind::unknown;
    } else if (!accept_number()) {
      tree_.nodes_[node].kind = SyntaxKind::call;
      parse_call(node);
    }
    close_node(node);
  }

  bool accept_number() {
    const NumberToken token = leading_number(rest_);
    if (token.status == NumberToken::Status::malformed) {
      fail(quote_excerpt(token.text) + " is not a number");
    }
    if (token.status == NumberToken::Status::out_of_range) {
      fail(quote_excerpt(token.text) + " is outside the range of a double");
    }
    advance(token.text.size());
    return token.status == NumberToken::Status::valid;
  }

  void parse_call(std::size_t node) {
    const std::string_view name = leading_name(rest_);
    if (name.empty()) {
      fail_expecting("a number, a name or a list");
    }
    advance(name.size());
    if (rest_.starts_with('(')) {
      bool after_named = false;
      parse_brackets(node, [&] { after_named = parse_argument(after_named); });
    }
  }

  /// Returns whether the argument is named.
  bool parse_argument(bool after_named) {
    const std::string_view name = leading_name(rest_);
    const std::string_view after = rest_.substr(name.size());
    if (name.empty() || !after.substr(blank_length(after)).starts_with('=')) {
      const std::size_t node = tree_.nodes_.size();
      const std::string_view start = rest_;
      parse_value();
      if (after_named) {
        Syntax(tree_, node)
            .refuse("the positional argument " +
                    quote_excerpt(start.substr(0, start.size() - rest_.size())) +
                    " follows a named one");
      }
      return false;
    }
    const std::size_t node = open_node(SyntaxKind::named);
    advance(name.size());
    accept('=');
    parse_value();
    close_node(node);
    return true;
  }

  /// Returns whether the brackets held one item and no comma.
  template <class ParseItem>
  bool parse_brackets(std::size_t node, ParseItem parse_item) {
    if (++depth_ > limits::spec_nesting) {
      fail("brackets are nested past the limit of " + std::to_string(limits::spec_nesting));
    }
    const Bracket outer = std::exchange(innermost_, {position(), node});
    const char close = closer(rest_.front());
    advance(1);
    std::size_t items = 0;
    bool may_continue = true;
    while (!accept(close)) {
      if (!may_continue || rest_.empty()) {
        fail_expecting(std::string("',' or '") + close + "'");
      }
      parse_item();
      ++items;
      may_continue = accept(',');
    }
    innermost_ = outer;
    --depth_;
    return items == 1 && !may_continue;
  }

  SyntaxTree& tree_;
  /// What is still to be read. It never starts with a blank.
  std::string_view rest_;
  Index depth_ = 0;
  Bracket innermost_{};
};

SyntaxTree::SyntaxTree(SpecSource source) : source_(std::move(source)) { Parser(*this).parse(); }

void SyntaxTree::refuse_at(std::size_t position, std::size_t culprit,
                           const std::string& cause) const {
  std::size_t top = 0;
  while (nodes_[top].kind == SyntaxKind::group) {
    ++top;
  }
  std::string place = source_.locate(position);
  if (nodes_[top].kind == SyntaxKind::list && culprit > top) {
    std::size_t item = 1;
    for (std::size_t next = nodes_[top + 1].end; next != 0 && next <= culprit;
         next = nodes_[next].end) {
      ++item;
    }
    place = "item " + std::to_string(item) + " of the list, " + place;
  }
  refuse(cause + " (" + place + ")");
}

Syntax::Iterator& Syntax::Iterator::operator++() {
  index_ = tree_->nodes_[index_].end;
  return *this;
}

Syntax::Syntax(const SyntaxTree& tree, std::size_t index) : tree_(&tree), index_(index) {
  while (kind() == SyntaxKind::group) {
    ++index_;
  }
}

SyntaxKind Syntax::kind() const { return tree_->nodes_[index_].kind; }

std::string_view Syntax::text_onwards() const {
  return tree_->source_.text().substr(tree_->nodes_[index_].position);
}

std::string_view Syntax::text_up_to_next() const {
  const auto& nodes = tree_->nodes_;
  const std::size_t next = nodes[index_].end;
  return text_onwards().substr(0, next < nodes.size()
                                      ? nodes[next].position - nodes[index_].position
                                      : std::string_view::npos);
}

std::string_view Syntax::name() const { return leading_name(text_onwards()); }

double Syntax::number() const { return leading_number(text_onwards()).value; }

std::size_t Syntax::count_children() const {
  std::size_t count = 0;
  for ([[maybe_unused]] const Syntax child : *this) {
    ++count;
  }
  return count;
}

void Syntax::refuse(const std::string& cause) const {
  tree_->refuse_at(tree_->nodes_[index_].position, index_, cause);
}

void Syntax::refuse_kind(std::string_view what, std::string_view wanted) const {
  std::string found = "the name " + quote_excerpt(name());
  if (kind() == SyntaxKind::list) {
    found = "a list";
  } else if (kind() == SyntaxKind::unknown) {
    found = "'?', which stands only for a whole parameter in a fit";
  } else if (kind() == SyntaxKind::number) {
    found = "the number " + quote_excerpt(leading_number(text_onwards()).text);
  }
  refuse(std::string(what) + " must be " + std::string(wanted) + ", but it is " + found);
}

}  // namespace relent::detail::inline spec
