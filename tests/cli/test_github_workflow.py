import yaml

from benchmarks.project import ROOT, Project


def test_workflow_compares_merge_commit_with_first_parent(tmp_path):
    repository = Project(tmp_path)
    script = tmp_path / ".github/scripts/metrics.sh"
    script.parent.mkdir(parents=True)
    script.write_text('git rev-parse "$@"')
    repository.run("git", "init", "--quiet", "--initial-branch=main")
    repository.commit()
    repository.run("git", "branch", "proposal")
    repository.commit()  # the base branch advances after the pull request is opened
    repository.run("git", "checkout", "--quiet", "proposal")
    (tmp_path / "change").touch()
    repository.commit()
    repository.run("git", "checkout", "--quiet", "--detach", "main")
    repository.run("git", "merge", "--quiet", "--no-ff", "--no-edit", "proposal")

    workflow = yaml.safe_load((ROOT / ".github/workflows/metrics.yml").read_text())
    (step,) = [
        step for step in workflow["jobs"]["diff"]["steps"] if "metrics.sh" in step.get("run", "")
    ]
    variables = {"PROJECT": ".", "RUNNER_TEMP": ".", "GITHUB_STEP_SUMMARY": "summary"}
    repository.run("bash", "-e", "-c", step["run"], **variables)
    assert (tmp_path / "summary").read_text() == repository.run("git", "rev-parse", "main", "HEAD")
