# Most of a small file's time goes into the standard headers. `scripts/test-builds debug` leaves
# these out, so it finds a missing include.
function(relent_precompile target)
  target_precompile_headers(${target} PRIVATE
    <algorithm> <array> <atomic> <charconv> <chrono> <cmath> <functional> <map> <memory> <mutex>
    <numeric> <optional> <set> <span> <sstream> <stdexcept> <string> <vector> ${ARGN})
endfunction()

# CMake 4 warns for each source if a target reuses headers that were not precompiled.
function(relent_reuse_precompiled target owner)
  if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(${target} REUSE_FROM ${owner})
  endif()
endfunction()
