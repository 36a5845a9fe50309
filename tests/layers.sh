#!/usr/bin/env bash
# A folder of the library includes only the folders before it in cmake/folders.cmake, and declares
# its private names in its own namespace. Everything else includes only the public headers.
set -euo pipefail
cd "$(dirname -- "$0")/.."

status=0
# Each line that it is given is a fault.
forbid() { if sed "s|^|$1: |" | grep .; then status=1; fi; }
shopt -s lastpipe

# includes_outside FILE_PATTERN PATH...
includes_outside() { grep -rnH '^#include "[a-z_.]*/' "${@:2}" | grep -vE "#include \"($1)\"" || true; }

mapfile -t folders < <(sed -nE 's/^relent_folder\(([^ )]+).*/\1/p' cmake/folders.cmake)
allowed='relent/.*'
for folder in "${folders[@]}"; do
  allowed+="|${folder#src/}/[^/]*"
  includes_outside "$allowed" "$folder"/*.?pp | forbid "includes a later folder"
  { grep -nHE '^namespace (relent::)?detail' "$folder"/*.?pp | grep -v "::inline ${folder##*/} {" || true; } |
    forbid "opens another folder's namespace"
done

find src distributions -mindepth 2 -name '*.?pp' -not -path 'src/cli/*' -printf '%h\n' | sort -u |
  { grep -vxFf <(printf '%s\n' "${folders[@]}") || true; } | forbid "is not in cmake/folders.cmake"
includes_outside 'relent/.*|(cli|tables)/.*' src/cli | forbid "uses a private header"
includes_outside 'relent/.*' mpi include examples | forbid "uses a private header"
exit $status
