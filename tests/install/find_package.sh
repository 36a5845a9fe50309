#!/usr/bin/env bash
# Usage: find_package.sh BUILD_DIR PROJECT
# Installs a build, then builds and runs an outside project against it.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
prefix="$scratch/the prefix"
cmake=${CMAKE:-cmake}

"$cmake" --install "$1" ${CONFIG:+--config "$CONFIG"} --prefix "$scratch/staged" >/dev/null
# The package must not depend on where it was installed.
mv "$scratch/staged" "$prefix"
"$cmake" -S "$(dirname -- "$0")/$2" -B "$scratch/build" -DCMAKE_PREFIX_PATH="$prefix"
"$cmake" --build "$scratch/build"
consumer=$scratch/build/consumer
if [[ $2 == mpi_consumer ]]; then
  "$MPIEXEC" -n 3 "$consumer" | grep -c agrees | grep -x 3
  "$MPIEXEC" -n 2 "$consumer" : -n 1 "$consumer" single | grep -c MPI_THREAD_SINGLE | grep -x 3
else
  "$consumer"
fi

"${CXX:-c++}" -std=c++20 -M -I "$prefix/include" "$prefix/include/relent/relent.hpp" >"$scratch/headers"
if grep -E '/(boost|eigen3|hwy|nlohmann)/|/(omp|mpi)\.h' "$scratch/headers"; then
  echo "relent.hpp must need the standard library alone" >&2
  exit 1
fi
