"""From two tables to predictions, through the commands."""

import re

import pandas as pd
import pytest

from benchmarks.project import ROOT
from tests.helpers import list_stages_run, read_project_json
from tests.tables import EDGES, NODES

ADD_COMMAND = "nodewise", "add", "2024", "--nodes", "my people.csv", "--edges", "links.csv"


def write_tables(project):
    (project.path / "my people.csv").write_text(NODES.replace("n1", "secret1"))
    (project.path / "links.csv").write_text(EDGES.replace("n1", "secret1"))
    project.edit("params.yaml", "count: 10", "count: 2")
    return project


def test_rejected_add_leaves_project_unchanged(new_project):
    status_before = write_tables(new_project).run("git", "status", "--porcelain", "-uall")
    assert "--label" in new_project.run(*ADD_COMMAND, fails=True)
    assert "exists" in new_project.run("nodewise", "add", "cora", *ADD_COMMAND[3:], fails=True)
    assert "not a valid source name" in new_project.run(
        "nodewise", "add", "../x", *ADD_COMMAND[3:], fails=True
    )
    assert new_project.run("git", "status", "--porcelain", "-uall") == status_before


@pytest.mark.slow
def test_add_repro_edit_and_predict_commit_no_rows(new_project):
    project = write_tables(new_project)
    output = project.run(*ADD_COMMAND, "--label", "segment")
    assert all(phrase in output for phrase in ("24 rows read", "date: joined", "text: about"))
    assert "24 nodes kept" in project.run("dvc", "exp", "run", "--temp", "download")
    assert "label sets" in project.run("dvc", "exp", "run")
    results = project.path / "data/results"
    assert "secret10" in set(pd.read_parquet(results / "embeddings.parquet").id)

    project.run("nodewise", "predict", *ADD_COMMAND[3:], "--out", "again.csv")
    assert (project.path / "again.csv").read_bytes() == (results / "predictions.csv").read_bytes()
    assert "overwrite" in project.run(
        "nodewise", "predict", *ADD_COMMAND[3:], "--out", ADD_COMMAND[-1], fails=True
    )
    source_output_flags = "--out", "data/sources/2024/links.csv"
    assert "contains sources" in project.run(
        "nodewise", "predict", *ADD_COMMAND[3:], *source_output_flags, fails=True
    )
    assert "older" not in project.run("nodewise", "show")

    project.commit()
    project.edit("data/sources/2024/links.csv", "n0,n2\n", "")
    assert re.search(r"(?s)2024, on test.*older than their", project.run("nodewise", "show"))
    project.run("dvc", "exp", "run", "--temp", "--name", "edited", "preprocess")
    assert '"old": 48, "new": 47' in project.run(
        "dvc", "metrics", "diff", "HEAD", "edited", "--json"
    )
    assert list_stages_run(project.run("dvc", "repro", "--no-run-cache", "preprocess")) == {
        "download",
        "preprocess",
    }
    assert read_project_json(project, "metrics/data.json")["edges"] == 47

    project.commit()
    commits = project.run("git", "rev-list", "--all", "--reflog").split()
    assert len(commits) >= 5
    assert project.run("git", "grep", "-l", "secret1", *commits, fails=True) == ""


@pytest.mark.slow
def test_guide_reproduces_documented_results(new_project):
    new_project.edit("params.yaml", "count: 10", "count: 2")
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/own-graph.md").read_text(), re.DOTALL)
    script = "\n".join(blocks).replace("nodewise ", "python -m nodewise ")
    assert "the graph helps" in new_project.run("bash", "-e", "-c", script)
    assert (
        pd.read_excel(new_project.path / "example/scored.xlsx", engine="openpyxl").flag.item()
        == "new_category"
    )
