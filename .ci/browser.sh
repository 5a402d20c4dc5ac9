# shellcheck shell=bash
# Sourced after tools.sh. Exports what a test in a browser needs: CHROMIUM, MCPOLICY, and Playwright on NODE_PATH.

provide "${tools:?}/browser-node" with_npm playwright-core@1.66.1

find_browser() {
  command -v chromium || command -v google-chrome || command -v chromium-browser
}

if [[ -z ${CHROMIUM:-} ]] && ! CHROMIUM=$(find_browser); then
  if [[ $EUID -ne 0 ]] || ! command -v apt-get >/dev/null; then
    die "Chromium is not on PATH. Install it, or set CHROMIUM to its path."
  fi
  # The one tool with no pinned version: a distribution serves only its latest.
  echo "Installing chromium with apt-get"
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium fonts-dejavu-core >/dev/null
  CHROMIUM=$(find_browser)
fi

if [[ -z ${MCPOLICY:-} ]]; then
  need cargo "Install Rust."
  cargo build --quiet --locked
  MCPOLICY=${CARGO_TARGET_DIR:-target}/debug/mcpolicy
fi

export CHROMIUM MCPOLICY NODE_PATH=$tools/browser-node/node_modules
