# shellcheck shell=bash
# Sourced from the repository's root. Installs pinned tools under target/tools, once for each list of versions.

mkdir -p target/tools
tools=$(cd target/tools && pwd -P)

die() {
  echo "$0: $1" >&2
  exit 2
}

need() {
  command -v "$1" >/dev/null || die "$1 is not on PATH. $2"
}

# provide FOLDER INSTALLER PACKAGE...
provide() {
  local folder=$1 installer=$2
  shift 2
  # The folder is part of the stamp, because a virtual environment breaks when it moves.
  if [[ $(cat "$folder/.installed" 2>/dev/null) != "$folder $*" ]]; then
    echo "Installing $*"
    rm -rf "$folder"
    "$installer" "$folder" "$@" || die "could not install $*"
    echo "$folder $*" >"$folder/.installed"
  fi
}

with_pip() {
  need python3 "Install Python 3.11 or later."
  python3 -m venv "$1"
  "$1/bin/pip" install --quiet --disable-pip-version-check "${@:2}"
}

with_npm() {
  need npm "Install Node.js 20.19 or later."
  mkdir -p "$1"
  npm install --prefix "$1" --loglevel=error --ignore-scripts --no-audit --no-fund --no-package-lock "${@:2}"
}

with_conda() {
  need micromamba "It installs ${*:2} from conda-forge. Install micromamba, then run this again."
  micromamba create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}"
}

with_apt() {
  need apt-get "Install $* with your system's package manager."
  local root=()
  [[ $EUID == 0 ]] || root=(sudo)
  "${root[@]}" apt-get update -qq
  "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# Lets `cargo -Zbuild-std` build the standard library for a target that has no package of its own.
use_std_from_source() {
  provide "$tools/rust-src" with_conda --no-deps "rust-src=$(rustc --version | cut -d ' ' -f 2)"
  export RUSTC_BOOTSTRAP=1 __CARGO_TESTS_ONLY_SRC_ROOT=$tools/rust-src/lib/rustlib/src/rust/library
  # That setting makes cargo rebuild macros, so these builds keep out of the usual folder.
  export CARGO_TARGET_DIR=$PWD/target/std-from-source
}
