#pragma once

#include <string>
#include <string_view>

namespace relent::cli {

/// Where a command's result goes. A failed write throws std::system_error.
///
/// A regular file is written whole or not at all: the bytes go to a temporary file beside it, which
/// `commit` renames. Anything else, such as a pipe, a device or /dev/stdout, is written in place.
class Output {
 public:
  /// "-" is standard output. Throws std::invalid_argument for a path that cannot be written.
  explicit Output(std::string_view path);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  /// Unbuffered, so give it large pieces.
  void write(std::string_view bytes);
  void commit();

 private:
  int open_path(const std::string& path);
  int open_temporary(const std::string& destination);
  [[noreturn]] void fail() const;

  std::string label_;
  std::string destination_;
  std::string temporary_;
  int descriptor_ = -1;
};

/// Writes to standard output.
void print(std::string_view text);

/// Writes a line to standard error, after the program's name.
void report(std::string_view message);

}  // namespace relent::cli
