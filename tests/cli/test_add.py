"""`nodewise add` and `add --replace`: atomicity, validation and the report of changes."""

import shutil
from functools import partial
from itertools import count
from pathlib import Path

import pandas as pd
import pytest

from nodewise.cli import add
from nodewise.cli.dvc_state import compute_hash, open_repository
from nodewise.config.reading import read_yaml
from nodewise.config.schema import load_params
from nodewise.errors import UserError
from nodewise.io import load_source
from tests.cli.interruption import MUTATIONS, RENAMES, run_until_event, start_process

SOURCE = Path("data/sources/shop")


def write_export(directory, row_count=30, extra_column="spend"):
    """Write the tables of a path graph whose first node is unlabelled."""
    directory = Path(directory)
    directory.mkdir(parents=True, exist_ok=True)
    rows = [f"secret{i},{'ab'[i % 2] if i else '?'},{i % 7}.5,x\n" for i in range(row_count)]
    (directory / "people.csv").write_text(f"id,tier,{extra_column},note\n" + "".join(rows))
    edge_rows = [f"secret{i},secret{i + 1}\n" for i in range(row_count - 1)]
    (directory / "links.csv").write_text("source,target\n" + "".join(edge_rows))
    return {"nodes": str(directory / "people.csv"), "edges": str(directory / "links.csv")}


def add_source(files, name="shop"):
    add.run_command(name, replace=False, label="tier", missing=["?"], ignore=["note"], **files)


def replace_source(**flags):
    add.run_command("shop", replace=True, **flags)


def read_files(directory=SOURCE):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def count_tracked_nodes(directory=SOURCE):
    """The node count of a source, whose tables must match their .dvc files and be cached."""
    spec = read_yaml(directory / "source.yaml")
    with open_repository() as repository:
        for name in (spec["nodes"], spec["edges"]):
            md5 = read_yaml(directory / f"{name}.dvc")["outs"][0]["md5"]
            assert compute_hash(repository, directory / name) == md5
            assert repository.cache.local.exists(md5)
    dataset = load_source(directory)
    assert dataset.graph.adjacency.nnz == len(dataset) - 1
    return len(dataset)


@pytest.mark.parametrize("replace", [False, True])
@pytest.mark.parametrize(
    "events", [RENAMES, pytest.param(MUTATIONS, marks=pytest.mark.slow)], ids=["renames", "all"]
)
@pytest.mark.slow
def test_killed_add_leaves_no_partial_source_and_rerun_completes(
    current_project, tmp_path, monkeypatch, events, replace
):
    files = write_export(tmp_path / "new", 40)
    command = partial(replace_source, **files) if replace else partial(add_source, files)
    if replace:
        add_source(write_export(tmp_path / "old"))
        (SOURCE / "notes.txt").write_text("mine")
    for event_index in count():
        directory = shutil.copytree(current_project.path, tmp_path / str(event_index))
        monkeypatch.chdir(directory)
        if not run_until_event(directory, command, events, event_index):
            break
        project = type(current_project)(directory)
        assert not SOURCE.exists() or count_tracked_nodes() in (30, 40)
        assert "staging" not in project.run("git", "status", "--porcelain", "-uall")
        if replace or load_params().data.name != "shop":
            command()
            assert not list(Path("data/sources").glob(".*"))
        assert (count_tracked_nodes(), load_params().data.name) == (40, "shop")
        assert project.run("git", "ls-files", "--others", "--exclude-standard") == ""
        assert (SOURCE / "notes.txt").exists() == replace
    assert event_index > 3


@pytest.mark.parametrize(("second_name", "exit_codes"), [("shop", [0, 1]), ("other", [0, 0])])
def test_concurrent_adds_are_serialised(current_project, tmp_path, second_name, exit_codes):
    commands = [
        partial(add_source, write_export(tmp_path / "first", 30)),
        partial(add_source, write_export(tmp_path / "second", 40), second_name),
    ]
    processes = [start_process(current_project.path, command) for command in commands]
    for process in processes:
        process.join()
    assert sorted(process.exitcode for process in processes) == exit_codes
    assert count_tracked_nodes() == (30 if processes[0].exitcode == 0 else 40)
    assert "up to date" in current_project.run("dvc", "status", *SOURCE.parent.glob("*/*.dvc"))


def test_replace_keeps_flags_and_other_files_and_reports_changes(current_project, tmp_path, capsys):
    add_source(write_export(tmp_path / "old"))
    current_project.edit(SOURCE / "source.yaml", "metric: auto", "metric: macro_f1  # agreed")
    (SOURCE / "notes.txt").write_text("mine")
    files = write_export(tmp_path / "new", 33, "visits")
    nodes = Path(files["nodes"]).rename(tmp_path / "week2.csv")
    nodes.write_text(nodes.read_text().replace("secret0,?", "secret0,a").replace("t1,b", "t1,c"))
    spec_before, files_before = (SOURCE / "source.yaml").read_text(), read_files()
    current_project.commit()

    replace_source(nodes=str(nodes), edges=files["edges"])
    assert (
        "  rows: 30 -> 33; 3 added, 0 removed\n"
        "  labels of the 30 rows in both: 1 changed, 1 added, 0 removed\n"
        "  classes: added c\n"
        "  edges: 29 -> 32; 3 added, 0 removed, 0 with another weight\n"
        "  columns: added visits; removed spend\n"
    ) in capsys.readouterr().out
    assert (SOURCE / "source.yaml").read_text() == spec_before.replace("people.csv", "week2.csv")
    assert not list(SOURCE.glob("people*"))
    assert (count_tracked_nodes(), (SOURCE / "notes.txt").read_text()) == (33, "mine")

    current_project.run("git", "checkout", "--no-overlay", "HEAD", SOURCE)
    current_project.run("dvc", "checkout", "--allow-missing")
    assert read_files() == files_before


def test_replace_keeps_omitted_table(current_project, tmp_path):
    add_source(write_export(tmp_path / "old"))
    edges = (SOURCE / "links.csv").read_bytes()
    replace_source(nodes=write_export(tmp_path / "new", 35)["nodes"])
    assert (len(load_source(SOURCE)), (SOURCE / "links.csv").read_bytes()) == (35, edges)


def test_replace_detects_code_page_after_utf8_tables(current_project, tmp_path):
    add_source(files := write_export(tmp_path))
    nodes = Path(files["nodes"])
    nodes.write_bytes(nodes.read_text().replace(",a,", ",élève français,").encode("cp1252"))
    replace_source(**files)
    assert load_source(SOURCE).task.output_names == ("b", "élève français")


def test_parquet_directory_is_copied_and_replaced(current_project):
    def write_parts(name, row_count, part_count):
        files = write_export(f"../{name}", row_count)
        nodes = pd.read_csv(files["nodes"])
        Path(name, "nodes").mkdir(parents=True)
        Path(name, "nodes/_SUCCESS").touch()
        for index in range(part_count):
            part = nodes[index::part_count].reset_index(drop=True)
            part.to_parquet(f"{name}/nodes/part-{index}.parquet")
        return files | {"nodes": f"{name}/nodes"}

    add_source(write_parts("week1", 30, 3))
    assert count_tracked_nodes() == 30
    replace_source(**write_parts("week2", 40, 2))
    assert count_tracked_nodes() == 40
    assert "part" not in current_project.run("git", "status", "--porcelain", "-uall")


def test_rejected_replacement_changes_nothing(current_project, tmp_path):
    add_source(write_export(tmp_path / "old"))
    current_project.edit(SOURCE / "people.csv", "secret2,a", "secret2,b")
    before = read_files(SOURCE.parent)
    with pytest.raises(UserError, match="--unknown-nodes"):
        replace_source(nodes=write_export(tmp_path / "short", 20)["nodes"])
    files = write_export(tmp_path / "new", 40)
    with pytest.raises(UserError, match=r"would delete .*people\.csv"):
        replace_source(**files)
    current_project.set({"data.name": "karate"})
    with pytest.raises(UserError, match="add --replace"):
        add_source(files)
    for name, message in (("karate", "has no tables"), ("missing", "no source")):
        with pytest.raises(UserError, match=message):
            add.run_command(name, replace=True, **files)
    assert read_files(SOURCE.parent) == before

    current_project.run("dvc", "add", SOURCE / "people.csv")
    current_project.commit()
    replace_source(**files)
    assert count_tracked_nodes() == 40


@pytest.mark.parametrize(
    ("ignore_file", "rule"),
    [(".gitignore", "data/"), (".gitignore", "/data/*"), (".dvcignore", "*.csv")],
)
def test_error_names_ignore_rule_that_matches_source(current_project, tmp_path, ignore_file, rule):
    with Path(ignore_file).open("a") as file:
        file.write(f"{rule}\n")
    with pytest.raises(UserError) as error:
        add_source(write_export(tmp_path))
    assert ignore_file in str(error.value)
    assert f":{rule}," in str(error.value)
    assert not SOURCE.exists()


def test_add_warns_of_user_file_at_output_path(current_project, capsys):
    files = write_export("data/raw")
    Path("metrics").mkdir()
    conflicting_path = shutil.copy(files["nodes"], "metrics/classes.csv")
    current_project.commit()
    with pytest.raises(UserError, match=f"will overwrite {conflicting_path}"):
        add_source(files | {"nodes": conflicting_path})
    Path(conflicting_path).write_text("other rows")
    add_source(files)
    output = capsys.readouterr().out
    assert f"will overwrite {conflicting_path}" in output
    assert "dvc repro" not in output


def test_add_keeps_files_named_like_source_or_temporary_file(current_project, tmp_path):
    for path in (SOURCE, Path("params.tmp")):
        path.write_text("mine")
    with pytest.raises(UserError, match="is not a source"):
        add_source(write_export(tmp_path))
    add_source(write_export(tmp_path), "other")
    assert (SOURCE.read_text(), Path("params.tmp").read_text()) == ("mine", "mine")
