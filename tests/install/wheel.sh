#!/usr/bin/env bash
# Builds the wheel from a git URL, and uses it in a fresh environment outside the checkout. It
# compiles the library afresh, so CI runs it and ctest does not.
set -euo pipefail

root=$(git -C "$(dirname -- "$0")" rev-parse --show-toplevel)
wheel=$("$root/scripts/wheel" "git+file://$root")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
"${RELENT_PYTHON:-python3}" -m venv env
env/bin/pip install --quiet --no-compile --only-binary :all: "$wheel"

env/bin/python -c "import relent; assert relent.kl_divergence('normal(2)', 'normal').value == 2"
env/bin/relent kl 'gamma(2.5)' 'lognormal(0.8)' | grep '^0\.4383685'
env/bin/pip install --quiet --no-compile scipy
env/bin/python -c "import relent, scipy.stats as st; print(relent.kl_divergence(st.gamma(2.5), st.lognorm(0.8)))" |
  grep '^0\.4383685'

site=$(echo "$PWD"/env/lib/python*/site-packages)
# Every Linux has these libraries.
if ldd "$site"/relent/_core*.so "$site"/relent.scripts/relent | grep ' => ' | grep -vF "$site/" |
  grep -vE '^\s*lib(c|m|gcc_s|stdc\+\+)\.so'; then
  echo "the wheel needs those libraries from the system" >&2
  exit 1
fi
for name in Boost CLI11 Eigen fast_float Highway libcsv libgomp nanobind nanoflann nlohmann-json; do
  grep -qi copyright "$site"/relent-*.dist-info/licenses/"$name"
done
test -f "$site/relent/py.typed" -a -f "$site/relent/_core.pyi"
