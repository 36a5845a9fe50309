#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>

#include "spec/spec_source.hpp"

namespace relent::detail::inline spec {

enum class SyntaxKind : std::uint8_t {
  number,
  unknown,  ///< A question mark, which stands for a parameter to fit.
  list,     ///< Its children are its items.
  call,   ///< Its children are its positional arguments, then its named ones. A bare name has none.
  named,  ///< name=value, with the value as its one child.
  group,  ///< Parentheses around one value. A Syntax looks through them, so it never has this kind.
};

class SyntaxTree;

/// A view of one node of a SyntaxTree, which must outlive it. It iterates over the node's children.
class Syntax {
 public:
  class Iterator {
   public:
    Iterator(const SyntaxTree& tree, std::size_t index) : tree_(&tree), index_(index) {}
    Syntax operator*() const { return {*tree_, index_}; }
    Iterator& operator++();
    bool operator==(const Iterator&) const = default;

   private:
    const SyntaxTree* tree_;
    std::size_t index_;
  };

  Syntax(const SyntaxTree& tree, std::size_t index);

  [[nodiscard]] SyntaxKind kind() const;
  /// The name of a call or of a named argument, as it was written.
  [[nodiscard]] std::string_view name() const;
  /// The node's text, and whatever stands between it and the next node that is not inside it.
  [[nodiscard]] std::string_view text_up_to_next() const;
  /// The value of a node whose kind is `number`.
  [[nodiscard]] double number() const;

  [[nodiscard]] Iterator begin() const { return {*tree_, index_ + 1}; }
  [[nodiscard]] Iterator end() const { return ++Iterator(*tree_, index_); }
  [[nodiscard]] std::size_t count_children() const;  ///< Takes time linear in their number.

  /// Throws std::invalid_argument with the cause and this node's place in the text.
  [[noreturn]] void refuse(const std::string& cause) const;
  /// Refuses with a cause such as "WHAT must be WANTED, but it is a list".
  [[noreturn]] void refuse_kind(std::string_view what, std::string_view wanted) const;

 private:
  [[nodiscard]] std::string_view text_onwards() const;  ///< The spec's text from this node on.

  const SyntaxTree* tree_;
  std::size_t index_;
};

/// Spec text as Python would parse it, with no knowledge of families.
class SyntaxTree {
 public:
  /// Parses `source`. Throws std::invalid_argument unless it holds exactly one value.
  explicit SyntaxTree(SpecSource source);
  SyntaxTree(const SyntaxTree&) = delete;
  SyntaxTree& operator=(const SyntaxTree&) = delete;

  [[nodiscard]] Syntax root() const { return {*this, 0}; }

 private:
  friend class Syntax;
  class Parser;

  // Nodes are in preorder. Names and numbers are read again from the text when they are asked for,
  // so a node takes 8 bytes and the tree at most about 4 times as much as the text.
  struct Node {
    std::uint32_t position;  ///< The byte offset in the text where the node starts.
    std::uint32_t end : 29;  ///< The index just past the node's descendants; 0 until parsed.
    SyntaxKind kind : 3;
  };

  /// Throws `cause` for a byte `position`, naming the root list's item that holds node `culprit`.
  [[noreturn]] void refuse_at(std::size_t position, std::size_t culprit,
                              const std::string& cause) const;

  SpecSource source_;
  std::deque<Node> nodes_;
};

}  // namespace relent::detail::inline spec
