#!/usr/bin/env bash
# Builds and runs an outside project that fetches the last commit from a git URL, as a shared
# library, and then installs that library and uses it again. It compiles the library afresh, so CI
# runs it and ctest does not.
set -euo pipefail

here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CMAKE_GENERATOR=Ninja

# A build type without flags and a single instruction set compile soonest. The command line's and
# the tests' packages are hidden.
cmake -S "$here/consumer" -B "$scratch/build" -DCMAKE_BUILD_TYPE=None -DBUILD_SHARED_LIBS=ON \
  -DCMAKE_CXX_FLAGS=-DHWY_COMPILE_ONLY_SCALAR \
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
bash "$here/find_package.sh" "$scratch/build" consumer
