#!/usr/bin/env bash
# Only rank 0 prints, and a fault on any rank ends all with one message.
# shellcheck source=tests/mpi/common.sh
source "$(dirname -- "$0")/common.sh"

same_as_alone 3 --help
same_as_alone 3 sample normal --samples 3 --seed 1
same_as_alone 3 kl normal 'gamma(-1)'
same_as_alone 3 kl normal 'poisson(2)'
same_as_alone 3 eval normal cdf nothing

# ends_all MESSAGE LAST_RANKS_Q: the other two ranks have hours of work.
ends_all() {
  local status=0 job=("$shared" kl --method mc --samples 1e13 normal)
  "$MPIEXEC" -n 2 "${job[@]}" laplace : -n 1 "${job[@]}" "$2" >out 2>err </dev/null || status=$?
  { ((status == 2)) && [[ ! -s out && $(wc -l <err) == 1 ]] && grep -q "$1" err; } ||
    fail "status $status, and: $(cat out err)"
}
ends_all "rank 2: Q: .*absent" @absent
ends_all "different distributions" logistic
