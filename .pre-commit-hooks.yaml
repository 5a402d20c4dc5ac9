- id: mcpolicy
  name: mcpolicy
  description: Check the staged MCP configuration. Compiled on first use, which needs Rust.
  # pip builds the same Rust program through maturin, from Cargo.lock. `language: rust` would ignore the lock file.
  language: python
  # No `--since HEAD`: under `--all-files` nothing is new, so the hook could never fail in CI.
  entry: &entry mcpolicy check --staged --user-files context
  # A finding can span files, so one process reads them all.
  pass_filenames: false
  files: &files |-
    (?xi)(^|/)(
        \.cursor/.+\.json[^/]*
      | [^/]*(mcp|servers)[^/]*\.json  # as a plugin's manifest may name
      | \.gitmodules
      | \.npmrc | \.yarnrc\.yml | \.env(\.[^/]*)? | [^/]*\.env  # these can change what a server runs
      # The rest comes from the clients' descriptions: MCPOLICY_UPDATE=1 cargo test
      | [^/]*\.code-workspace
      | \.agents
      | \.agents/mcp_config\.json
      | \.agents/plugins
      | \.agents/plugins/marketplace\.json
      | \.amp
      | \.amp/settings\.json
      | \.amp/settings\.jsonc
      | \.claude
      | \.claude-plugin
      | \.claude-plugin/\.mcp\.json
      | \.claude-plugin/marketplace\.json
      | \.claude-plugin/mcp\.json
      | \.claude-plugin/plugin\.json
      | \.claude/\.mcp\.json
      | \.claude/mcp\.json
      | \.claude/settings\.json
      | \.claude/settings\.local\.json
      | \.codex
      | \.codex-plugin
      | \.codex-plugin/plugin\.json
      | \.codex/\.mcp\.json
      | \.codex/config\.json
      | \.codex/config\.toml
      | \.codex/mcp\.json
      | \.copilot
      | \.copilot/mcp\.json
      | \.copilot/mcp_config\.json
      | \.cursor
      | \.cursor-plugin
      | \.cursor-plugin/marketplace\.json
      | \.cursor-plugin/plugin\.json
      | \.cursor/cli\.json
      | \.cursor/environment\.json
      | \.cursor/mcp\.json
      | \.cursor/permissions\.json
      | \.cursor/settings\.json
      | \.devcontainer
      | \.devcontainer/[^/]*
      | \.devcontainer/[^/]*/devcontainer\.json
      | \.devcontainer/devcontainer\.json
      | \.devcontainer\.json
      | \.devin
      | \.devin/config\.json
      | \.devin/config\.local\.json
      | \.devin/mcp_config\.json
      | \.devin/mcp_config\.local\.json
      | \.gemini
      | \.gemini/\.mcp\.json
      | \.gemini/mcp\.json
      | \.gemini/settings\.json
      | \.github
      | \.github/copilot
      | \.github/copilot/settings\.json
      | \.github/mcp\.json
      | \.github/plugin
      | \.github/plugin/marketplace\.json
      | \.github/plugin/plugin\.json
      | \.junie
      | \.junie/mcp
      | \.junie/mcp/mcp\.json
      | \.kiro
      | \.kiro/settings
      | \.kiro/settings/mcp\.json
      | \.mcp\.json
      | \.mcpolicy\.toml
      | \.opencode
      | \.opencode/mcp\.json
      | \.opencode/mcp_config\.json
      | \.opencode/opencode\.json
      | \.opencode/opencode\.jsonc
      | \.plugin
      | \.plugin/plugin\.json
      | \.roo
      | \.roo/mcp\.json
      | \.ruler
      | \.ruler/mcp\.json
      | \.ruler/ruler\.toml
      | \.rulesync
      | \.rulesync/\.mcp\.json
      | \.rulesync/mcp\.json
      | \.rulesync/mcp\.jsonc
      | \.vscode
      | \.vscode/[^/]*\.code-workspace
      | \.vscode/mcp\.json
      | \.vscode/settings\.json
      | \.zed
      | \.zed/settings\.json
      | apm\.yml
      | gemini-extension\.json
      | mcp-policy\.toml
      | mcp\.json
      | mcpolicy\.lock
      | mcpolicy\.toml
      | mcpolicy\.toml\.txt
      | mcppolicy\.toml
      | opencode\.json
      | opencode\.jsonc
      | plugin\.json
      | policy\.toml
    )$
  # The default, `types: [file]`, would skip a configuration that is a link.
  types: []
  types_or: [file, symlink]
  # At a push, the index is not what is being sent.
  stages: &stages [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0

- id: mcpolicy-system
  name: mcpolicy
  description: Check the staged MCP configuration with the mcpolicy on PATH.
  language: system
  entry: *entry
  pass_filenames: false
  files: *files
  types: []
  types_or: [file, symlink]
  stages: *stages
  minimum_pre_commit_version: 3.2.0
