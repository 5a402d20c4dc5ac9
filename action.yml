name: mcpolicy
description: Check MCP configuration against the team's policy, and annotate the pull request.
branding:
  icon: shield
  color: blue

inputs:
  paths:
    description: Folders or files to check, one a line. The default is the whole repository.
    default: ""
  since:
    description: >-
      Fail only on what this commit, branch or tag did not have, and judge by its policy. `auto` is the base of a
      pull request or merge queue, and `none` on other events. `none` checks everything.
    default: auto
  fail-on:
    description: The lowest severity that fails the step, one of `note`, `warning` and `error`.
    default: warning
  policy:
    description: A policy file to use in place of mcpolicy.toml.
    default: ""
  org-policy:
    description: A second policy file, which the repository's cannot loosen.
    default: ""
  sarif-file:
    description: Where to write a SARIF report of all findings, old and new.
    default: ""
  summary:
    description: Whether to write the step summary, `true` or `false`.
    default: "true"
  working-directory:
    description: The checkout to run in. Other paths are relative to it.
    default: .
  binary:
    description: An installed mcpolicy, by name or path. The default is to compile this action's own source with cargo.
    default: ""
  token:
    description: Used only to fetch the commit to compare with, when the checkout lacks it.
    default: ${{ github.token }}

outputs:
  exit-code:
    description: 0 passed, 1 findings, 2 could not check.
    value: ${{ steps.check.outputs.exit-code }}
  since:
    description: The commit that was compared with, if any.
    value: ${{ steps.check.outputs.since }}
  sarif-file:
    description: The SARIF report's path from the workspace, if one was written.
    value: ${{ steps.check.outputs.sarif-file }}

runs:
  using: composite
  steps:
    # A step of its own, so that no dependency's build script sees the token.
    - id: build
      if: inputs.binary == ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/build.sh"
    - id: check
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/check.sh"
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_POLICY: ${{ inputs.policy }}
        INPUT_ORG_POLICY: ${{ inputs.org-policy }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        INPUT_SUMMARY: ${{ inputs.summary }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_BINARY: ${{ inputs.binary || steps.build.outputs.binary }}
        INPUT_TOKEN: ${{ inputs.token }}
        EVENT_BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
        EVENT_HEAD: ${{ github.event.pull_request.head.sha }}
