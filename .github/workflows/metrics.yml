# Reports on each pull request whether its scores changed significantly.
name: Metrics

# Not pull_request_target: a fork's code must run without secrets, and with a read-only token.
on: pull_request

permissions: {}

env:
  PROJECT: .  # the directory that contains dvc.yaml

concurrency:
  group: metrics-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  diff:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
    - uses: actions/checkout@v4
      with:
        fetch-depth: 0
        persist-credentials: false
    - uses: actions/setup-python@v5
      with:
        python-version: '3.11'
    - name: Install, with the small CPU build of torch
      run: |
        pip install --constraint "$PROJECT/requirements.txt" --no-deps torch --index-url "$TORCH"
        pip install --requirement "$PROJECT/requirements.txt"
      env:
        TORCH: https://download.pytorch.org/whl/cpu
    # HEAD is the pull request's merge commit, and HEAD^1 the base branch that it was merged into.
    # For a private DVC remote, add its credentials here, under env.
    - name: Pull or reproduce both revisions
      run: |
        cd "$PROJECT"
        bash .github/scripts/metrics.sh HEAD^1 HEAD > "$RUNNER_TEMP/metrics.md"
        cat "$RUNNER_TEMP/metrics.md" >> "$GITHUB_STEP_SUMMARY"
    - uses: actions/upload-artifact@v4
      with:
        name: metrics
        path: ${{ runner.temp }}/metrics.md
        overwrite: true

  # A fork's token cannot comment, so its authors read the first job's summary.
  comment:
    needs: diff
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      contents: read
      pull-requests: write
    steps:
    - uses: actions/checkout@v4
      with:
        sparse-checkout: ${{ env.PROJECT != '.' && format('{0}/.github', env.PROJECT) || '.github' }}
        persist-credentials: false
    - uses: actions/download-artifact@v4
      with:
        name: metrics
        path: ${{ runner.temp }}
    - run: bash "$PROJECT/.github/scripts/comment.sh" "$NUMBER" "$RUNNER_TEMP/metrics.md"
      env:
        GH_TOKEN: ${{ github.token }}
        NUMBER: ${{ github.event.pull_request.number }}
