#!/usr/bin/env bash
# Runs scripts/github/vprof-job.sh on the pull requests of a small workspace with a submodule, against a
# stand-in for `gh`. Installs jq if it is missing.
set -euo pipefail
source "$(dirname "$0")/exports/prepare.sh"

need jq jq
need python3 python3
cargo build --quiet --workspace --all-features --bin cargo-vprof
job=$PWD/scripts/github/vprof-job.sh
export PATH=$PWD/scripts/github:$target/debug:$PATH COMMENTS=$WORK/comments.json
export GITHUB_SERVER_URL=https://github.example GITHUB_REPOSITORY=o/r GITHUB_WORKFLOW=Profile GITHUB_JOB=profile
export GITHUB_EVENT_PATH=$WORK/event.json GITHUB_STEP_SUMMARY=$WORK/summary.md GITHUB_RUN_ID RUNNER_TEMP
export GIT_CONFIG_GLOBAL=$WORK/gitconfig
# The tests have left a runtime in this cache.
export XDG_CACHE_HOME=$target/tmp/cache
unset CARGO_TARGET_DIR
printf '[user]\nname=t\nemail=t@example.com\n[protocol "file"]\nallow=always\n[init]\ndefaultBranch=main\n' > "$GIT_CONFIG_GLOBAL"
echo '{"pull_request": {"number": 7, "head": {"sha": "abc123"}}}' > "$GITHUB_EVENT_PATH"

# package FOLDER [MANIFEST'S END]: its src/lib.rs comes from stdin.
package() {
    mkdir -p "$1/src"
    printf '[package]\nname = "%s"\nedition = "2021"\n%b' "$(basename "$1")" "${2:-}" > "$1/Cargo.toml"
    cat > "$1/src/lib.rs"
}

# The only test is that of a member which is not the root, and needs the submodule.
commit_test() {
    echo "#[test] fn walks() { for _ in 0..$1 { steps::step() } }" | package member '[dependencies]\nsteps.path = "../steps"\n'
    git add -A
    git commit -qm "Take $1 steps"
}

# run NUMBER STATUS TEXT: one run of the job, after which ours must be the fourth and last comment.
run() {
    local status=0
    GITHUB_RUN_ID=$1 RUNNER_TEMP=$(mktemp -dp "$WORK")
    "$job" judge > "$WORK/log" 2>&1 || status=$?
    "$job" comment >> "$WORK/log"
    if [ "$status" != "$2" ] || ! jq -e --arg text "$3" --argjson others "$others" \
        'length == 4 and .[:3] == $others and (.[3].body | contains($text))' "$COMMENTS" > /dev/null; then
        cat "$WORK/log" "$COMMENTS"
        echo "run $1 ended with $status; expected $2, and a comment with: $3" >&2
        exit 1
    fi
}

others='[{"id": 0, "user": {"type": "Bot"}, "body": "Coverage fell."},
    {"id": 1, "user": {"type": "User"}, "body": "<!-- vprof Profile/profile, run 1 --> pasted"},
    {"id": 2, "user": {"type": "Bot"}, "body": "<!-- vprof Profile/other, run 1 -->"}]'
echo "$others" > "$COMMENTS"

cd "$WORK"
echo 'pub fn step() {}' | package steps
git -C steps init -q && git -C steps add -A && git -C steps commit -qm "Add a step"
package app '[workspace]\nmembers = ["member"]\n' < /dev/null
cd app
git init -q
git submodule -q add "$WORK/steps"
printf 'target\nCargo.lock\n' > .gitignore
echo 'calls(steps::step) <= +5%' > vprof.rules
commit_test 100

commit_test 101
run 10 0 '**PASS**'
commit_test oops
run 12 101 'there is no verdict'
commit_test 100
run 13 2 'The base could not be profiled'
commit_test 200
run 14 1 '| 100 | 200 | +100% |'
commit_test 201
run 11 0 '**FAIL**'
echo "the job's comment was right after each of five runs"
