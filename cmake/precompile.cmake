# Most of a small file's time goes into the standard headers. scripts/lint leaves these out, so it
# still finds a missing include. -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON turns them off.
function(relent_precompile target)
  target_precompile_headers(${target} PRIVATE
    <algorithm> <array> <atomic> <chrono> <cmath> <functional> <map> <memory> <mutex> <numeric>
    <optional> <span> <sstream> <stdexcept> <string> <vector> ${ARGN})
endfunction()
