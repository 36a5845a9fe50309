# Gives all our targets the same arithmetic, whatever the flags of a parent project or a packager.
# These options come after theirs, and the last wins. SHELL: keeps CMake from dropping one as a
# duplicate of an earlier one.

# Fast math deletes the checks for NaN and infinity. Contraction would let the compiler change bits,
# so fused multiply-adds are written by hand. clang warns unless it is turned off beforehand too.
add_compile_options("SHELL:-ffp-contract=off -fno-fast-math -ffp-contract=off -fno-math-errno")
# Linking with fast math adds start-up code that makes the whole process flush subnormals to zero.
# Only a later level cancels -Ofast.
add_link_options("SHELL:-O2 -fno-fast-math -fno-unsafe-math-optimizations")

# A higher baseline would change Eigen's vectors and Highway's choice of kernels. -march does not
# cancel an explicit -mavx2 or -mfma, but -mno-sse3 cancels every set that builds on SSE3.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_compile_options("SHELL:-march=x86-64 -mtune=generic -mno-sse3")
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
  # Link-time optimisation could inline our code into the parent's, and compile it with their flags.
  add_compile_options(-fno-lto)
  # Without inlining, even std::isnan is a call, which the linker may bind to the parent's copy.
  add_compile_options($<$<CONFIG:Debug>:-Og>)
  # -Ofast also lets g++ write to memory that another thread owns.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-fno-allow-store-data-races>)
endif()
