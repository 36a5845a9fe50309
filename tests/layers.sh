#!/usr/bin/env bash
# Includes point one way: each folder may use only itself, the public headers and those named.
set -euo pipefail
cd "$(dirname -- "$0")/.."

declare -A allowed=(
  [src/core]="core"
  [src/math]="math|core"
  [src/random]="random|math|core"
  [src/tensor]="tensor|random|math|core"
  [distributions]="distributions|random|math|core"
  [src/divergences]="divergences|distributions|random|math|core"
  [src/nn]="nn|tensor|divergences|distributions|random|math|core"
  [src/io]="io|nn|tensor|divergences|distributions|random|math|core"
  [src/cli]="cli|tables"
  [mpi]="relent"
  [include]="relent"
  [examples]="relent"
)

status=0
for folder in "${!allowed[@]}"; do
  [[ -d $folder ]]
  if grep -rnE '^#include "[a-z_.]+/' "$folder" | grep -vE "#include \"(relent|${allowed[$folder]})/"; then
    status=1
  fi
done
exit $status
