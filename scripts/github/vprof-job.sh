#!/usr/bin/env bash
# The steps of a GitHub Actions job that judges a pull request by its profile. Copy this file into your
# repository; vprof's docs/check.md has the workflow.
#
#   vprof-job.sh judge [ARGUMENT..]   Profiles the pull request and its base with `cargo vprof ARGUMENT..`,
#                                     judges them by vprof.rules, and ends with the verdict's status.
#   vprof-job.sh comment              Posts that verdict, or that there is none, as one comment that later
#                                     runs keep up to date. Only this step needs GH_TOKEN.
set -euo pipefail

work=$RUNNER_TEMP/vprof
verdict=$work/verdict.md

judge() {
    [ $# -gt 0 ] || set -- --allocs test --workspace
    rm -rf "$work"
    mkdir -p "$work"
    cargo vprof -o "$work/new.json" "$@"

    # A pull request is checked out as a merge into its base, which is thus the first parent.
    git worktree prune
    git worktree add --detach "$work/base" HEAD^1
    git -C "$work/base" submodule update --init --recursive
    local folder has_base=true status=0
    folder=$work/base/$(git rev-parse --show-prefix)
    # In a shared target folder, cargo could take the build of one side for that of the other.
    (cd "$folder" && CARGO_TARGET_DIR=$work/target cargo vprof -o "$work/old.json" "$@") || has_base=false

    local rules=$PWD/vprof.rules
    cd "$work"
    if $has_base; then
        vprof check new.json --against old.json --rules "$rules" -o check.md || status=$?
        vprof diff old.json new.json -o diff.md
    else
        vprof check new.json --rules "$rules" -o check.md || status=$?
        echo "The base could not be profiled, since its build or its tests failed." > diff.md
    fi
    if [ -s check.md ]; then
        { cat check.md; echo; cat diff.md; } | tee "$verdict" >> "$GITHUB_STEP_SUMMARY"
    fi
    return $status
}

comment() {
    local number commit
    number=$(jq .pull_request.number "$GITHUB_EVENT_PATH")
    commit=$(jq -r .pull_request.head.sha "$GITHUB_EVENT_PATH")
    local issues=repos/$GITHUB_REPOSITORY/issues
    local log=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID
    # The hidden first line tells this job's comment from all others, and says which run wrote it.
    local marker="<!-- vprof ${COMMENT_KEY:-$GITHUB_WORKFLOW/$GITHUB_JOB}, run "

    local ours id run
    ours=$(gh api --paginate "$issues/$number/comments" | jq -rs --arg marker "$marker" '
        first(.[][] | select(.user.type == "Bot" and (.body | startswith($marker))))
        | "\(.id) \(.body | ltrimstr($marker) | split(" ")[0])"')
    read -r id run <<< "$ours"
    if [ "${run:-0}" -gt "$GITHUB_RUN_ID" ]; then
        echo "The comment is from the later run $run, and stays."
        return
    fi

    mkdir -p "$work"
    {
        printf '%s%s -->\n\n' "$marker" "$GITHUB_RUN_ID"
        if [ -s "$verdict" ]; then
            cat "$verdict"
        else
            echo "**ERROR**: there is no verdict, since the build, the tests or the job itself failed."
        fi
        printf '\nProfile of %s; see [the log](%s).\n' "$commit" "$log"
    } > "$work/comment.md"
    if [ -n "$id" ]; then
        gh api --silent --method PATCH "$issues/comments/$id" --field "body=@$work/comment.md"
    else
        gh api --silent --method POST "$issues/$number/comments" --field "body=@$work/comment.md"
    fi
}

case ${1:-} in
    judge | comment) "$@" ;;
    *) echo "usage: $0 judge [ARGUMENT..] | comment" >&2; exit 2 ;;
esac
