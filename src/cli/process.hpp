#pragma once

namespace relent::cli {

namespace exit_status {
inline constexpr int success = 0;
inline constexpr int failure = 1;
inline constexpr int bad_input = 2;
inline constexpr int interrupted = 130;
}  // namespace exit_status

/// Sets up signals and the standard streams, so that a failed write or a lack of memory is an error
/// like any other, and an interrupt ends the program with its own status.
void prepare_process();

/// Sets the one file to delete if a signal ends the program (null for none). `path` must stay valid
/// until the next call.
void remove_on_signal(const char* path);

/// While `on`, a first SIGINT only sets `was_interrupted`. A second ends the program.
void defer_interrupt(bool on);
/// Whether a SIGINT has arrived under `defer_interrupt`.
bool was_interrupted();

}  // namespace relent::cli
