#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace relent::detail::inline spec {

/// The text of a spec and where it came from. It is never longer than limits::spec_bytes.
class SpecSource {
 public:
  /// A source that views `text`, which must outlive it.
  static SpecSource literal(std::string_view text);
  /// A source that holds the contents of FILE if `text` is "@FILE", and otherwise views `text`.
  static SpecSource literal_or_file(std::string_view text);

  [[nodiscard]] std::string_view text() const { return path_.empty() ? literal_ : contents_; }

  /// Describes a byte offset, as "column 7" or "line 2, column 7 of 'specs.txt'".
  [[nodiscard]] std::string locate(std::size_t position) const;

 private:
  SpecSource() = default;

  std::string_view literal_;  ///< The borrowed text, if it is not from a file.
  std::string path_;          ///< The file that the spec was read from, or empty.
  std::string contents_;      ///< The file's text, if there is a file.
};

/// The start of `text`, up to a line break, in quotes. Bytes that are not printable ASCII are
/// escaped, which also shows up a look-alike such as a typographic minus.
std::string quote_excerpt(std::string_view text);

}  // namespace relent::detail::inline spec
