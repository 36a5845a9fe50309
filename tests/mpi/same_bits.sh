#!/usr/bin/env bash
# One, two and three ranks give the bits of a single process.
# shellcheck source=tests/mpi/common.sh
source "$(dirname -- "$0")/common.sh"

echo "[$(seq -f 'normal(%g)' -s , 0 0.01 3)]" >list
for ranks in 1 2 3; do
  same_as_alone $ranks kl 'gamma(2.5)' 'lognormal(0.8)' --method mc --samples 3e6 --seed 1 --json
  grep -q '"n_samples": *3000000' out || fail "no estimate"
  same_as_alone $ranks js normal laplace --method cv --rtol 2e-3 --seed 2 --json
  same_as_alone $ranks tv @list cauchy --samples 500 --seed 3 --reduction none --json

  fresh=(kl normal laplace --samples 1e6 --json)
  "$MPIEXEC" -n $ranks "$shared" "${fresh[@]}" >out </dev/null
  seed=$(grep -o '"seed": *[0-9]*' out | tr -dc 0-9)
  "$alone" "${fresh[@]}" --seed "$seed" | diff - out || fail "a fresh seed on $ranks ranks"
done

study=(study kl 'gamma(3)' 'gamma(2)' --repeats 7 --samples 256 --seed 4 --plot)
"$alone" "${study[@]}" alone.svg >/dev/null
"$MPIEXEC" -n 3 "$shared" "${study[@]}" shared.svg >/dev/null </dev/null
cmp alone.svg shared.svg
