"""Each stage of dvc.yaml declares what it reads, and so reruns only when that changes."""

import ast
import json
import shutil
from functools import reduce
from pathlib import Path

import grimp
import pytest
import yaml

from benchmarks.project import Project
from nodewise.config.schema import Params
from nodewise.config.section import Section
from tests.helpers import list_stages_run, read_project_json, requires_gensim

TRACE_SCRIPT = Path(__file__).with_name("trace_stage.py")
CONFIG_PACKAGE, SCHEMA_MODULE = "nodewise.config", "nodewise.config.schema"

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def traces(reproduced_project, tmp_path_factory):
    """By stage: its entry in dvc.lock, and what it reads when all optional work is enabled."""
    project = Project(
        shutil.copytree(reproduced_project.path, tmp_path_factory.mktemp("trace") / "copy")
    )
    project.set(
        {
            "runs.count": 1,
            "ablate.grid.model.name": ["gcn", "gprgnn"],
            "compare.models": ["gcn", "random_walk"],
            "compare.trials": 1,
            "baselines.random_walk.enabled": True,
        }
    )
    traces = {}
    for name, stage in yaml.safe_load((project.path / "dvc.lock").read_text())["stages"].items():
        output = project.run("python", TRACE_SCRIPT, *stage["cmd"].split()[2:], NODEWISE_JOBS="1")
        traces[name] = stage | json.loads(output.splitlines()[-1])
    return traces


def is_config_file(file):
    return file.startswith("nodewise/config")


def convert_to_module_name(file):
    return file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def list_section_modules(value):
    """The modules that define the class of `value` and of its subsections, if it is a section."""
    if not isinstance(value, Section):
        return set()
    modules = {base.__module__ for base in type(value).__mro__ if issubclass(base, Section)}
    return modules.union(*(list_section_modules(child) for _, child in value))


@requires_gensim
def test_each_stage_declares_the_code_and_artifacts_that_it_reads(traces, reproduced_project):
    def is_only_a_docstring(file):
        code = (reproduced_project.path / file).read_bytes()
        return file.endswith(".py") and len(ast.parse(code).body) <= 1

    undeclared = []
    for name, trace in traces.items():
        assert "nodewise/config/schema.py" in trace["files"]
        assert any(file.startswith("data/") for file in trace["files"]) == (name != "download")
        declared = [entry["path"] for entry in (*trace["deps"], *trace["outs"])]
        undeclared += [
            f"{name} reads {file}"
            for file in trace["files"]
            if not any(Path(file).is_relative_to(path) for path in declared)
            and not (is_config_file(file) or is_only_a_docstring(file))
        ]
    assert not undeclared, "\n".join(undeclared)


@requires_gensim
def test_each_stage_declares_the_params_sections_that_it_reads(traces):
    for name, trace in traces.items():
        declared = {key.partition(".")[0] for key in trace["params"]["params.yaml"]}
        assert trace["sections"], name
        assert set(trace["sections"]) <= declared, name


@requires_gensim
def test_each_stage_depends_on_exactly_the_config_modules_that_it_uses(traces):
    """Those are the modules that define its sections, and those that its code imports.

    A single declared key needs no module: DVC requires it in params.yaml, so its default never
    applies. The schema module imports all sections only to validate them, so it is not followed.
    A stage that uses the schema and the models' settings may list the whole package.
    """
    graph = grimp.build_graph(
        "nodewise", "stages", exclude_type_checking_imports=True, cache_dir=None
    )
    config_modules = graph.find_descendants(CONFIG_PACKAGE)
    graph.remove_import(importer="stages.runner", imported=SCHEMA_MODULE)
    for module in graph.find_modules_directly_imported_by(SCHEMA_MODULE):
        graph.remove_import(importer=SCHEMA_MODULE, imported=module)

    declared, expected = {}, {}
    for name, trace in traces.items():
        stage_name = name.partition("@")[0]  # the items of a `foreach` share their deps
        used = {f"stages.{stage_name}"} | {
            convert_to_module_name(file)
            for file in trace["files"]
            if file.endswith(".py") and not is_config_file(file)
        }
        used = set().union(*map(graph.find_modules_directly_imported_by, used)) & config_modules
        for key in trace["params"]["params.yaml"]:
            used |= list_section_modules(reduce(getattr, key.split("."), Params()))
        used = used.union(*map(graph.find_upstream_modules, used)) & config_modules
        expected.setdefault(stage_name, set()).update(used)
        paths = [dep["path"] for dep in trace["deps"]]
        declared[stage_name] = set(map(convert_to_module_name, filter(is_config_file, paths)))
        if declared[stage_name] == {CONFIG_PACKAGE}:
            assert {SCHEMA_MODULE, f"{CONFIG_PACKAGE}.models"} <= expected[stage_name], name
            declared[stage_name] = expected[stage_name]
    differences = {name: declared[name] ^ expected[name] for name in declared}
    assert not any(differences.values()), str(differences)


def test_adding_a_model_setting_reruns_no_data_stage(project):
    field = "    walk_features: bool = False\n"
    project.edit("nodewise/config/models.py", field, f"{field}    new_setting: int = 1\n")
    project.edit("params.yaml", "  layers: 2\n", "  layers: 2\n  new_setting: 1\n")
    assert list_stages_run(project.run("dvc", "repro", "train")) == {"train"}


def test_changing_layers_reruns_no_baseline_or_member_and_reverting_reruns_nothing(project):
    output = project.run("dvc", "exp", "run", "-S", "model.layers=3")
    assert list_stages_run(output) == {"train", "ablate", "ensemble", "evaluate", "plot"}
    assert project.run("git", "diff", "--numstat", "params.yaml").split()[:2] == ["1", "1"]
    table = project.run("dvc", "metrics", "diff", "--md").strip().splitlines()
    assert 3 <= len(table) <= 32  # with a row for each member's weight
    assert any("model.log_loss" in line for line in table)

    project.run("dvc", "plots", "diff")
    page = (project.path / "dvc_plots/index.html").read_text()
    assert all(word in page for word in ("val_loss", '"actual"', '"HEAD"', '"workspace"'))

    assert list_stages_run(project.run("dvc", "exp", "run", "-S", "model.layers=2")) == set()
    assert project.run("git", "status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("baselines.trees.count=7", {"baselines@trees", "ensemble", "evaluate", "plot"}),
        ("baselines.mlp.enabled=false", {"baselines@mlp", "ensemble", "evaluate", "plot"}),
        ("ensemble.members=[model]", {"members", "ensemble", "evaluate", "plot"}),
        ("plot.dpi=60", {"plot"}),
    ],
)
def test_setting_reruns_only_what_depends_on_it(project, setting, expected):
    assert list_stages_run(project.run("dvc", "exp", "run", "-S", setting)) == expected
    assert ("mlp" in read_project_json(project)["baselines"]) == ("false" not in setting)


def test_editing_a_model_reruns_only_the_stages_that_train_one(project):
    project.edit("nodewise/estimators/gcn.py", "class GCN", "# An edit.\nclass GCN")
    assert list_stages_run(project.run("dvc", "repro")) == {"train", "members", "ablate", "compare"}
