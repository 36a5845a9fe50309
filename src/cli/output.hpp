#pragma once

#include <relent/detail/output_file.hpp>
#include <sstream>
#include <string_view>

namespace relent::cli {

/// Where a command's result goes: an OutputFile that a fatal signal also cleans up.
class Output {
 public:
  /// Opens `path` for writing. "-" is standard output.
  explicit Output(std::string_view path);

  void write(std::string_view bytes) { file_.write(bytes); }
  void commit() { file_.commit(); }  ///< Finishes the output, once all of it is written.

 private:
  detail::OutputFile file_;
};

/// Silences Output, `print` and `report`, as every MPI rank but the first must.
void discard_output(bool on);

/// A stream that throws if memory runs out, where a plain one would cut its text short in silence.
std::ostringstream text_stream();

/// Writes to standard output.
void print(std::string_view text);

/// Writes a line to standard error, after the program's name.
void report(std::string_view message);

}  // namespace relent::cli
