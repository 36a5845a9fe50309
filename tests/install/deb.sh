#!/usr/bin/env bash
# Usage: deb.sh BUILD_DIR
# Makes the Debian package, and checks what it holds and needs.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$CPACK" --config "$1/CPackConfig.cmake" -C "$CONFIG" -B "$scratch"
package=("$scratch"/relent_*.deb)
depends=$(dpkg-deb --field "${package[0]}" Depends)
echo "$depends"
[[ $depends == *libhwy* && $depends == *libc6* && $depends != *mpi* ]]

dpkg-deb --extract "${package[0]}" "$scratch/root"
[[ $("$scratch/root/usr/bin/relent" kl 'gamma(2.5)' 'lognormal(0.8)') == *0.43836857* ]]
grep -q 'relent study' "$scratch/root/usr/share/man/man1/relent.1"
[[ -f $scratch/root/usr/include/relent/relent.hpp ]]
