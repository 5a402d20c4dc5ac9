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
        \.cursor/.+\.jsonc?
      | \.mcp\.json
      | \.claude/(settings|settings\.local|\.?mcp)\.json
      | \.(vscode|github)/mcp\.json
      | \.gemini/settings\.json
      | \.codex/config\.toml
      | \.(cursor|claude|vscode|github|gemini|codex)  # a link in place of the folder
      | \.?mcpolicy\.toml
      | policy\.toml
      | mcpolicy\.lock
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
