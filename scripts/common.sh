# shellcheck shell=bash
# What the scripts share. It leaves stdin, stdout and the working directory to the program.
set -euo pipefail

# Debian's names for everything that a bare Debian 12 lacks.
declare -A packages=(
  [build]="g++ cmake ninja-build libboost-dev libeigen3-dev libhwy-dev libnanoflann-dev libcli11-dev nlohmann-json3-dev libcsv-dev libfast-float-dev"
  [test]="git doctest-dev python3 zlib1g-dev dataset-fashion-mnist libopenmpi-dev openmpi-bin dpkg-dev file qemu-user"
  [python]="python3-dev python3-venv"
  [bench]="python3"
  [fuzz]="clang libclang-rt-dev libomp-dev llvm python3"
  [lint]="git clang-format clang-tidy libomp-dev flake8 shellcheck"
  [clang]="clang libomp-dev"
  [arm]="g++-aarch64-linux-gnu"
)
# These are for arm64, and are unpacked in the build directory.
# shellcheck disable=SC2034
arm_libraries=(libhwy1 libhwy-dev)
# PyPI's names for the Python packages.
declare -A python_packages=(
  [test]="nanobind>=3 numpy scipy>=1.16 pandas pytest"
  [lint]="mypy>=1.15"
  [wheel]="auditwheel patchelf"
  [peers]="torch==2.13.0 safetensors scikit-learn"
  [evidence]="dynesty pocomc"
  # UQpy pins a NumPy of its own, so these have a folder of their own. It runs with the newer torch.
  [uqpy]="numpy==1.26.4 scipy matplotlib==3.8.4 scikit-learn==1.4.2 fire beartype==0.18.5 torchinfo setuptools<81"
)

root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd -P)
build_dir=${RELENT_BUILD_DIR:-build}
[[ $build_dir == /* ]] || build_dir=$root/$build_dir
venv=$build_dir/venv

say() { printf 'relent: %s\n' "$*" >&2; }

fail() {
  say "$@"
  exit 1
}

have() { command -v "$1" >/dev/null; }

# exclusively DIRECTORY COMMAND...: waits for any other script that is at work on DIRECTORY.
exclusively() (
  exec 9<"$1" </dev/null >&2
  flock 9
  "${@:2}" 9<&-
)

install_missing() {
  local installed package missing=() as_root=()
  installed=$(dpkg-query --show --showformat '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null) || true
  for package; do
    [[ $'\n'$installed$'\n' == *$'\n'"installed $package"$'\n'* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  if ((EUID != 0)); then
    have sudo || fail "there is no sudo; as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "installing ${missing[*]}${as_root[*]:+ with sudo}"
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  # One unreachable source fails the update, though the others may have all that is needed.
  "${apt[@]}" update || say "could not update every package list"
  "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >/dev/null ||
    fail "could not install ${missing[*]}"
}

# require GROUP...: installs what is missing from those groups of packages.
require() {
  local group names
  required=()
  for group; do
    read -ra names <<<"${packages[$group]}"
    required+=("${names[@]}")
  done
  if have apt-get; then
    exclusively "$root/scripts" install_missing "${required[@]}"
  fi
}

# install_python NAME PIP_ARGUMENT...: skips what a file of that name says has been done.
install_python() {
  local stamp=$venv/installed-$1
  if ! "$venv/bin/python" -c "import pip" 2>/dev/null || [[ $(<"$venv/place") != "$venv" ]]; then
    # It sees the Python's own packages too, so the tests use a torch or a UQpy that is there.
    "${RELENT_PYTHON:-python3}" -m venv --clear --system-site-packages "$venv"
    echo "$venv" >"$venv/place"
  fi
  [[ -f $stamp && $(<"$stamp") == "${*:2}" ]] && return
  say "installing the Python packages for $1"
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --no-warn-conflicts "${@:2}" ||
    fail "could not install ${*:2}"
  echo "${*:2}" >"$stamp"
}

# require_python GROUP...: installs those groups of Python packages in the build's environment.
require_python() {
  local group names
  mkdir -p "$build_dir"
  for group; do
    read -ra names <<<"${python_packages[$group]}"
    if [[ $group == uqpy ]]; then
      exclusively "$build_dir" install_python uqpy-needs --target "$venv/uqpy" "${names[@]}"
      names=(--target "$venv/uqpy" --no-deps UQpy==4.2.1)
    fi
    exclusively "$build_dir" install_python "$group" "${names[@]}"
  done
}

cached() { sed -n "s/^$1:[A-Z]*=//p" "$build_dir/CMakeCache.txt"; }

# is_configured -DNAME=VALUE...
is_configured() {
  local setting
  # CMake writes this file only when it succeeds.
  [[ -f $build_dir/cmake_install.cmake && -f $build_dir/CMakeCache.txt ]] || return 1
  for setting; do
    [[ $setting =~ ^-D([A-Za-z0-9_]+)=(.*)$ ]] || return 1
    [[ $(cached "${BASH_REMATCH[1]}") == "${BASH_REMATCH[2]}" ]] || return 1
  done
}

run_cmake() {
  local settings
  read -ra settings <<<"${RELENT_CMAKE_ARGS:-}"
  settings+=("$@")
  [[ ${settings[*]} == *-DCMAKE_BUILD_TYPE=* ]] || settings+=(-DCMAKE_BUILD_TYPE=Release)

  # The cache of a checkout that was moved or copied still points at the old sources.
  if [[ -f $build_dir/CMakeCache.txt && ! $(cached CMAKE_HOME_DIRECTORY) -ef $root ]]; then
    rm -rf "$build_dir/CMakeCache.txt" "$build_dir/CMakeFiles"
  fi
  is_configured "${settings[@]}" && return

  have apt-get || say "there is no apt; these must be installed (Debian's names): ${required[*]}"
  # Tests stay on once a script has asked for them, so the scripts do not undo each other's work.
  [[ -f $build_dir/CMakeCache.txt ]] || settings=(-DRELENT_BUILD_TESTS=OFF "${settings[@]}")
  say "configuring $build_dir"
  CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$build_dir" "${settings[@]}" >/dev/null ||
    fail "CMake could not configure the build"
}

# configure -DNAME=VALUE...: runs CMake unless the build already has those settings.
configure() {
  mkdir -p "$build_dir"
  exclusively "$build_dir" run_cmake "$@"
}

# configure_python -DNAME=VALUE...: adds the Python package, unless RELENT_CMAKE_ARGS turns it off.
configure_python() {
  if [[ ${RELENT_CMAKE_ARGS:-} == *-DRELENT_BUILD_PYTHON=OFF* ]]; then
    configure "$@"
    return
  fi
  require_python test
  configure "$@" -DRELENT_BUILD_PYTHON=ON -DPython_EXECUTABLE="$venv/bin/python"
}

configure_everything() {
  configure_python -DRELENT_BUILD_CLI=ON -DRELENT_BUILD_TESTS=ON -DRELENT_BUILD_BENCHMARKS=ON \
    -DRELENT_BUILD_MPI=ON
}

run_build() {
  cmake --build "$build_dir" --target "$1" |
    sed -u -e '/Re-checking globbed directories/d' -e '/^ninja: no work to do/d' ||
    fail "the build failed"
}

# build TARGET: silent when there is nothing to do.
build() { exclusively "$build_dir" run_build "$1"; }
