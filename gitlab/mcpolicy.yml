# A GitLab job. With an image that has mcpolicy and git, it needs nothing more. Otherwise set MCPOLICY_GIT and
# MCPOLICY_REV to the URL of mcpolicy's repository and a commit in it.
mcpolicy:
  image: rust:1.95
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    # Code Quality compares a merge request's report with this one. Old findings do not fail the branch.
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      allow_failure: true
  script:
    - |
      if ! command -v mcpolicy >/dev/null; then
        tools=$(mktemp -d)
        # In the checkout, a merge request's rust-toolchain.toml would choose the compiler.
        (
          cd "$tools"
          export CARGO_PROFILE_RELEASE_LTO=off CARGO_PROFILE_RELEASE_OPT_LEVEL=0 CARGO_PROFILE_RELEASE_CODEGEN_UNITS=16
          cargo install --quiet --locked --root . --git "${MCPOLICY_GIT:?}" --rev "${MCPOLICY_REV:?}"
        ) || exit 2
        export PATH="$tools/bin:$PATH"
      fi
    - |
      # The first is set only when the pipeline runs on the result of the merge.
      base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-}}
      if [ -n "$base" ] && ! git cat-file -e "$base^{commit}" 2>/dev/null; then
        git fetch --quiet --no-tags --depth=1 origin "$base" || exit 2
      fi
    - |
      # All findings: GitLab would show one that is left out as fixed. The next command gives the verdict.
      rm -f gl-code-quality-report.json
      mcpolicy check --user-files ignore --format gitlab >gl-code-quality-report.json || true
    - mcpolicy check --user-files ignore ${base:+--since "$base"}
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
