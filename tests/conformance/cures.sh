#!/usr/bin/env bash
# Installs the launchers that the help names, and runs cures.py with them. The argument is the mcpolicy to test.
set -euo pipefail
mcpolicy=$(realpath "${1:?usage: $0 MCPOLICY}")
cd "$(dirname "$0")/../.."
source .ci/tools.sh

provide "$tools/launchers-node" with_npm dotenv-cli@11.0.0 pnpm@10.18.0
provide "$tools/launchers-python" with_pip uv==0.12.21
exec .ci/conformance tests/conformance/cures.py "$mcpolicy"
