# shellcheck shell=bash
# The arguments are the paths of relent and relent-mpi.
set -euo pipefail

alone=$1
shared=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# same_as_alone RANKS ARGS...: the same status, output and messages.
same_as_alone() {
  local status=0 wanted=0
  "$alone" "${@:2}" >wanted.out 2>wanted.err </dev/null || wanted=$?
  "$MPIEXEC" -n "$1" "$shared" "${@:2}" >out 2>err </dev/null || status=$?
  { ((status == wanted)) && diff wanted.out out && diff wanted.err err; } || fail "$*"
}
