import re

import pytest

from tests.helpers import list_stages_run


def test_failed_stage_removes_the_outputs_that_it_wrote(project):
    (project.path / "data/train/runs.safetensors").unlink()
    script = (
        "from nodewise import paths; from stages.runner import run_stage; "
        "run_stage('train', lambda _: (paths.MODEL_RUNS.touch(), open('missing')))"
    )
    project.run("python", "-c", script, fails=True)
    remaining = {path.stem for path in (project.path / "data/train").iterdir()}
    assert remaining == {"history", "model", "predictions"}


@pytest.mark.parametrize(
    "setting", ["model.layers=0", "model.layers=three", "+model.layer=3", "model.name=gnc"]
)
@pytest.mark.slow
def test_invalid_setting_stops_the_first_stage_that_runs(project, setting):
    output = project.run("dvc", "exp", "run", "-S", "data.name=cora", "-S", setting, fails=True)
    assert list_stages_run(output) == {"download"}
    (message,) = re.findall(r"^error: .*", output, re.MULTILINE)
    assert setting.lstrip("+").split("=")[0] in message


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [("params.yaml", "layers: 2", "layers: 3"), ("models/README.md", "Your", "My")],
)
def test_stage_fails_if_its_inputs_change_while_it_runs(project, file, old, new):
    script = (
        "from pathlib import Path; from stages.runner import run_stage; "
        f"p = Path({file!r}); "
        f"run_stage('train', lambda _: p.write_text(p.read_text().replace({old!r}, {new!r})))"
    )
    assert "changed while train ran" in project.run("python", "-c", script, fails=True)


def test_interpreter_without_dependencies_is_reported(reproduced_project):
    output = reproduced_project.run("python", "-S", "-m", "stages.train", fails=True)
    assert "python has no module" in output
    assert "activate" in output
