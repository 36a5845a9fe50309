#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace relent::detail::inline spec {

/// The text of a spec and where it came from. It is never longer than limits::spec_bytes.
class SpecSource {
 public:
  /// Borrows `text`, which must outlive the source.
  static SpecSource literal(std::string_view text);
  /// As `literal`, except that "@FILE" stands for the contents of FILE.
  static SpecSource literal_or_file(std::string_view text);

  [[nodiscard]] std::string_view text() const { return path_.empty() ? literal_ : contents_; }

  /// Describes a byte offset, as "column 7" or "line 2, column 7 of 'specs.txt'".
  [[nodiscard]] std::string locate(std::size_t position) const;

 private:
  SpecSource() = default;

  std::string_view literal_;
  std::string path_;
  std::string contents_;
};

/// The start of `text`, up to a line break, in quotes. Bytes that are not printable ASCII are
/// escaped, which also shows up a look-alike such as a typographic minus.
std::string quote_excerpt(std::string_view text);

}  // namespace relent::detail::inline spec
