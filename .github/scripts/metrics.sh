#!/usr/bin/env bash
# Usage, from the project's directory: metrics.sh BASE HEAD > comment.md
# Pulls or reproduces both revisions in a temporary clone, and prints their difference as Markdown.
set -euo pipefail

base=$(git rev-parse --verify "$1^{commit}")
head=$(git rev-parse --verify "$2^{commit}")
base_tag="base-${base:0:7}"
head_tag="head-${head:0:7}"
project=$PWD
prefix=$(git rev-parse --show-prefix)
cache=$(dvc cache dir)
clone_directory=$(mktemp -d)
trap 'rm -rf "$clone_directory"' EXIT

git clone --quiet --shared --no-checkout "$(git rev-parse --show-toplevel)" "$clone_directory"

# Commits the results of the revision $1, and tags that commit as $2.
tag_results() {
  git -C "$clone_directory" checkout --quiet --force --detach "$1"
  cd "$clone_directory/$prefix"
  if [ -f "$project/.dvc/config.local" ]; then cp "$project/.dvc/config.local" .dvc/; fi
  dvc cache dir --local "$cache"
  dvc pull --force || dvc checkout --force --allow-missing
  dvc repro evaluate
  git add --all
  git -c user.name=nodewise -c user.email=nodewise@example.invalid -c commit.gpgsign=false \
    commit --quiet --allow-empty --no-verify --message "Results of $1"
  git tag --force --no-sign "$2"
}

if ! git cat-file -e "$base:${prefix}dvc.yaml" 2> /dev/null; then
  echo "The base has no pipeline yet, so there is nothing to compare with."
  exit
fi
tag_results "$base" "$base_tag" >&2
tag_results "$head" "$head_tag" >&2

python -m nodewise diff "$base_tag" "$head_tag"
printf '\n<details><summary>dvc metrics diff</summary>\n\n'
dvc metrics diff --md "$base_tag" "$head_tag"
printf '\n</details>\n'
