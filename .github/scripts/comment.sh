#!/usr/bin/env bash
# Usage: comment.sh PULL_REQUEST FILE
# Posts the file on the pull request, or updates the comment of an earlier run.
set -euo pipefail

marker='<!-- nodewise metrics -->'
issues="repos/$GITHUB_REPOSITORY/issues"
body="$marker"$'\n'"$(head -c 60000 "$2")"
comment_filter=".[] | select(.user.login == \"github-actions[bot]\" and (.body | startswith(\"$marker\"))) | .id"
comment_id=$(gh api --paginate "$issues/$1/comments" --jq "$comment_filter" | tail -n 1)

if [ -n "$comment_id" ]; then
  gh api --silent --method PATCH "$issues/comments/$comment_id" --raw-field body="$body"
else
  gh api --silent --method POST "$issues/$1/comments" --raw-field body="$body"
fi
