"""The scripts and the permissions of the pull request workflow."""

import json
import os
import subprocess

import pytest
import yaml

from benchmarks.project import ROOT, Project


@pytest.mark.slow
def test_metrics_script_reproduces_two_branches(new_project, tmp_path):
    project = new_project  # whose base branch has no results
    project.run("git", "checkout", "-q", "-b", "proposal")
    project.edit("params.yaml", "max_epochs: 500", "max_epochs: 1")
    project.edit("params.yaml", "lr: 0.01", "lr: 0.00001")
    project.commit()  # without running the pipeline
    project.run("git", "clone", "-q", ".", tmp_path / "runner")
    runner = Project(tmp_path / "runner")
    runner.run("bash", "-c", "bash .github/scripts/metrics.sh origin/main HEAD > ../comment.md")
    comment = (tmp_path / "comment.md").read_text()
    assert comment.startswith("### `base-")
    assert "accuracy is worse" in comment
    assert "| metrics/summary.json | model.accuracy" in comment
    assert runner.run("git", "status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("existing_comment_id", "expected_request"),
    [("", "POST repos/a/b/issues/7/comments"), ("55", "PATCH repos/a/b/issues/comments/55")],
)
def test_comment_script_creates_or_updates_comment(tmp_path, existing_comment_id, expected_request):
    mock_gh = f'if [ "$2" = --paginate ]; then echo {existing_comment_id}; else echo "$@"; fi'
    (tmp_path / "gh").write_text(f"#!/bin/sh\n{mock_gh}\n")
    (tmp_path / "gh").chmod(0o755)
    (tmp_path / "comment").write_text("$(echo unsafe) `id`")
    command = ["bash", ROOT / ".github/scripts/comment.sh", "7", tmp_path / "comment"]
    environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "GITHUB_REPOSITORY": "a/b"}
    output = subprocess.check_output(command, env=environment, text=True)
    assert expected_request in output
    assert output.endswith("body=<!-- nodewise metrics -->\n$(echo unsafe) `id`\n")


def test_job_that_runs_pull_request_code_has_no_write_permission():
    workflow = yaml.load((ROOT / ".github/workflows/metrics.yml").read_text(), yaml.BaseLoader)
    assert (workflow["on"], workflow["permissions"]) == ("pull_request", {})
    assert workflow["jobs"]["diff"]["permissions"] == {"contents": "read"}
    scripts = [step.get("run", "") for job in workflow["jobs"].values() for step in job["steps"]]
    assert "${{" not in json.dumps(scripts)
