#pragma once

namespace relent::cli {

namespace exit_status {
inline constexpr int success = 0;
inline constexpr int failure = 1;
inline constexpr int bad_input = 2;
inline constexpr int interrupted = 130;
}  // namespace exit_status

/// Sets up signals and the standard streams, so that a failed write is an error like any other and
/// an interrupt ends the program with its own status.
void prepare_process();

/// Names the one file that is deleted if a signal ends the program, or with null, none. The text is
/// borrowed until the next call.
void remove_on_signal(const char* path);

/// While this is on, a first SIGINT only sets `was_interrupted`. A second ends the program.
void defer_interrupt(bool on);
bool was_interrupted();

}  // namespace relent::cli
