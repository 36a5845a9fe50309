#!/usr/bin/env bash
# Usage: find_package.sh BUILD_DIR
# Installs a build, then builds and runs an outside project against it.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$CMAKE" --install "$1" --prefix "$scratch/staged"
# The package must not depend on where it was installed.
mv "$scratch/staged" "$scratch/the prefix"
"$CMAKE" -S "$(dirname -- "$0")/consumer" -B "$scratch/build" -DCMAKE_PREFIX_PATH="$scratch/the prefix"
"$CMAKE" --build "$scratch/build"
"$scratch/build/consumer"
