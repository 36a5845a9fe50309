#!/usr/bin/env bash
# Builds and runs an outside project that fetches the last commit from a git URL, as a shared
# library, and then installs that library and uses it again. It compiles the library afresh, so CI
# runs it and ctest does not.
set -euo pipefail

here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CMAKE_GENERATOR=Ninja

# The project has flags that relent must undo, in each place where it can put them.
flags="-ffast-math" config_flags="-Ofast -O0" options="-fno-math-errno;-ffinite-math-only"
if grep -qw avx2 /proc/cpuinfo; then
  flags+=" -march=skylake-avx512 -mavx2" config_flags+=" -march=haswell" options+=";-march=native"
fi

# No optimisation and a single instruction set compile soonest. The command line's and the tests'
# packages are hidden.
cmake -S "$here/consumer" -B "$scratch/build" -DCMAKE_BUILD_TYPE=None -DBUILD_SHARED_LIBS=ON \
  -DCMAKE_CXX_FLAGS="-DHWY_COMPILE_ONLY_SCALAR $flags" -DCMAKE_CXX_FLAGS_NONE="$config_flags" \
  -DPARENT_OPTIONS="$options" \
  -DRELENT_URL="file://$(git -C "$here" rev-parse --show-toplevel)" \
  -DRELENT_TAG="$(git -C "$here" rev-parse HEAD)" -DRELENT_INSTALL=ON \
  -DCMAKE_EXPORT_COMPILE_COMMANDS=ON --no-warn-unused-cli \
  -DCMAKE_DISABLE_FIND_PACKAGE_{CLI11,FastFloat,doctest,MPI,ZLIB}=ON >/dev/null
cmake --build "$scratch/build" --parallel "$(nproc)" -- --quiet
"$scratch/build/consumer"

if grep -E -e ' -W(all|extra|error)' -e '"file": ".*/relent-src/(tests|examples|src/cli)/' \
  "$scratch/build/compile_commands.json"; then
  echo "an outside project must get none of relent's warning flags, tests or command line" >&2
  exit 1
fi
library=$scratch/build/_deps/relent-build/librelent.so
if objdump --disassemble --no-show-raw-insn "$library" | grep -E '\sv[a-z0-9]+ .*%[xyz]mm' >/dev/null; then
  echo "an outside project's -march must not give relent's plain code AVX instructions" >&2
  exit 1
fi
if nm "$library" | grep -w set_fast_math; then
  echo "an outside project's fast math must not make the library flush subnormals to zero" >&2
  exit 1
fi
bash "$here/find_package.sh" "$scratch/build" consumer
