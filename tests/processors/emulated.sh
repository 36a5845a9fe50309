#!/usr/bin/env bash
# Usage: emulated.sh QEMU PROCESSOR BIN_DIR
# Runs each method, sample files and training on an emulated processor, where an instruction that
# it lacks kills the program.
set -euo pipefail

emulate=("$1" -cpu "$2")
bin=$3
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# kl_is VALUE TOLERANCE ARGS...
kl_is() {
  local value
  value=$("${emulate[@]}" "$bin/relent" kl "${@:3}" --seed 1 --json | grep -oP '"value": *\K[0-9.e+-]+')
  echo "kl ${*:3}: $value, and it should be $1 to within $2"
  awk "BEGIN { exit !(($value - $1) ^ 2 < $2 ^ 2) }"
}

pair=('gamma(2.5)' 'lognormal(0.8)')
kl_is 0.5 1e-14 'normal(1)' normal --method exact
kl_is 0.43836857 1e-8 "${pair[@]}" --method quadrature
for method in mc cv qmc; do
  kl_is 0.43836857 0.03 "${pair[@]}" --method $method --samples 3e4
done
kl_is 0.43836857 0.03 "${pair[@]}" --method importance --proposal 'gamma(2, 0, 1.5)' --samples 3e4

"${emulate[@]}" "$bin/relent" sample 'normal(1)' --samples 4000 --seed 2 --output p.csv
"${emulate[@]}" "$bin/relent" sample 'normal(0, 2)' --samples 4000 --seed 3 --output q.npy
kl_is 0.44314718 0.15 p.csv q.npy
kl_is 0.44314718 0.15 p.csv 'normal(0, 2)'

"${emulate[@]}" "$bin/example_own_layer"
"${emulate[@]}" "$bin/test_nn" --test-case='a line reaches its exact posterior*' | grep 'test cases: *1 | *1 passed'
