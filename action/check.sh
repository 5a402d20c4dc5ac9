#!/usr/bin/env bash
# The action's check. action.yml sets INPUT_* and EVENT_*. Written for bash 3.2, which macOS has.
set -euo pipefail

token=$INPUT_TOKEN
unset INPUT_TOKEN

output() {
  printf '%s=%s\n' "$1" "$2" >>"$GITHUB_OUTPUT"
}

# Messages never quote an input, since the runner would obey a workflow command inside it.
give_up() {
  echo "::error title=mcpolicy::$1"
  if [[ $INPUT_SUMMARY == true ]]; then
    printf '## mcpolicy\n\nCould not check. %s\n' "$1" >>"$GITHUB_STEP_SUMMARY"
  fi
  output exit-code 2
  exit 2
}

validate() {
  [[ $INPUT_FAIL_ON =~ ^(note|warning|error)$ ]] || give_up "The input 'fail-on' must be note, warning or error."
  [[ $INPUT_SUMMARY =~ ^(true|false)$ ]] || give_up "The input 'summary' must be true or false."
  # An empty value is most often a misspelt expression, and must not switch the comparison off.
  [[ $INPUT_SINCE =~ ^[[:alnum:]_][[:alnum:]_./~^@+-]*$ ]] ||
    give_up "The input 'since' must be auto, none, or a commit, branch or tag."
  [[ $INPUT_POLICY$INPUT_ORG_POLICY$INPUT_SARIF_FILE$INPUT_WORKING_DIRECTORY$INPUT_BINARY != *[[:cntrl:]]* ]] ||
    give_up "Of the inputs, only 'paths' may have more than one line."
  [[ -d $INPUT_WORKING_DIRECTORY ]] || give_up "The input 'working-directory' is not a folder."
}

commit_of() {
  git rev-parse --quiet --verify --end-of-options "$1^{commit}" 2>/dev/null
}

# The event's base can be older than the commit that GitHub merged into, and what landed between the two is not
# this pull request's doing. A shallow clone hides parents from everything but the raw commit.
event_base() {
  local parents
  parents=$(git cat-file commit HEAD | sed -n -e '/^$/,$d' -e 's/^parent //p' | tr '\n' ' ')
  if [[ -n $EVENT_HEAD && ${parents#* } == "$EVENT_HEAD " ]]; then
    echo "${parents%% *}"
  else
    echo "$EVENT_BASE"
  fi
}

fetch() (
  local options=(--quiet --no-tags --no-recurse-submodules) count=${GIT_CONFIG_COUNT:-0} value
  # `--depth` would make a full clone shallow for the steps that follow.
  if [[ $(git rev-parse --is-shallow-repository) == true ]]; then
    options+=(--depth=1)
  fi
  if [[ -n $token ]]; then
    # The environment keeps the token off the command line. The empty value drops the checkout's own header.
    for value in "" "Authorization: Basic $(printf 'x-access-token:%s' "$token" | base64 | tr -d '\r\n')"; do
      export "GIT_CONFIG_KEY_$count=http.$GITHUB_SERVER_URL/.extraheader" "GIT_CONFIG_VALUE_$count=$value"
      export GIT_CONFIG_COUNT=$((++count))
    done
  fi
  GIT_TERMINAL_PROMPT=0 git fetch "${options[@]}" origin "$1"
)

# Sets `since` to a commit that the checkout has, or to nothing.
find_since() {
  local wanted=$INPUT_SINCE head
  since=
  if [[ $wanted == none || ($wanted == auto && -z $EVENT_BASE) ]]; then
    return
  fi
  head=$(commit_of HEAD) || give_up "There is no git checkout here. Run actions/checkout first."
  if [[ $GITHUB_EVENT_NAME == pull_request_target && $head == "$GITHUB_SHA" ]]; then
    give_up "On pull_request_target the default checkout is not the pull request. Check out its merge commit."
  fi
  if [[ $wanted == auto ]]; then
    wanted=$(event_base)
  fi
  if ! since=$(commit_of "$wanted"); then
    fetch "${wanted#origin/}" ||
      give_up "The commit to compare with could not be fetched. Check 'since' and 'token', or use 'fetch-depth: 0'."
    since=$(commit_of FETCH_HEAD) || give_up "The input 'since' does not name a commit."
  fi
}

# Writes one format to a file, and sets `status`.
report() {
  local file=$1
  shift
  status=0
  "$INPUT_BINARY" check "$@" "${arguments[@]}" >"$file" || status=$?
  # With a file that it cannot read, mcpolicy exits 2 and still reports on the others.
  if [[ $status -gt 2 || ! -s $file ]]; then
    give_up "mcpolicy ended with status $status and no report. The log above says why."
  fi
}

# No `--since`: code scanning compares with the base itself, and would take a finding left out as fixed.
write_sarif() {
  local file=$INPUT_SARIF_FILE
  report "$scratch/sarif" --format=sarif
  # Removed first, in case the pull request put a link there.
  { mkdir -p -- "$(dirname -- "$file")" && rm -f -- "$file" && cp -- "$scratch/sarif" "$file"; } 2>/dev/null ||
    give_up "The file named by the input 'sarif-file' could not be written."
  if [[ $INPUT_WORKING_DIRECTORY != . && ! $file =~ ^(/|[A-Za-z]:) ]]; then
    file=$INPUT_WORKING_DIRECTORY/$file
  fi
  output sarif-file "$file"
}

validate
CDPATH='' cd -- "$INPUT_WORKING_DIRECTORY"
command -v -- "$INPUT_BINARY" >/dev/null || give_up "The input 'binary' names no program on this runner."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The runner's home folder is not any developer's.
arguments=(--user-files=ignore "--fail-on=$INPUT_FAIL_ON")
arguments+=(${INPUT_POLICY:+"--policy=$INPUT_POLICY"} ${INPUT_ORG_POLICY:+"--org-policy=$INPUT_ORG_POLICY"} --)
while read -r path; do
  arguments+=(${path:+"$path"})
done <<<"${INPUT_PATHS//$'\r'/}"

find_since
output since "$since"

report "$scratch/annotations" --format=github ${since:+"--since=$since"}
verdict=$status
cat "$scratch/annotations"
if [[ $INPUT_SUMMARY == true ]]; then
  report "$scratch/summary" --format=markdown ${since:+"--since=$since"}
  cat "$scratch/summary" >>"$GITHUB_STEP_SUMMARY"
fi
if [[ -n $INPUT_SARIF_FILE ]]; then
  write_sarif
fi
output exit-code "$verdict"
exit "$verdict"
