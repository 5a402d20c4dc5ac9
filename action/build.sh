#!/usr/bin/env bash
# Compiles the action's own source, so the program is always the version that the workflow pinned.
set -euo pipefail

if ! command -v cargo >/dev/null; then
  echo "::error title=mcpolicy::This runner has no cargo. Install Rust, or install mcpolicy and set the input 'binary'."
  exit 2
fi

# In the checkout, a pull request's rust-toolchain.toml or .cargo/config.toml would choose the compiler.
cd "$GITHUB_ACTION_PATH"
root=$RUNNER_TEMP/mcpolicy
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}
# Optimising takes far longer than it saves in one check.
export CARGO_PROFILE_RELEASE_LTO=off CARGO_PROFILE_RELEASE_OPT_LEVEL=0 CARGO_PROFILE_RELEASE_CODEGEN_UNITS=16
cargo install --quiet --locked --force --path . --root "$root"
echo "binary=$root/bin/mcpolicy" >>"$GITHUB_OUTPUT"
