import re

import pytest
import yaml

from benchmarks.project import ROOT
from nodewise.config.keys import flatten_keys
from nodewise.config.reading import read_yaml
from nodewise.config.schema import Params, load_params
from nodewise.errors import UserError


def load_params_text(tmp_path, text):
    (tmp_path / "params.yaml").write_text(text)
    return load_params(tmp_path / "params.yaml")


def test_default_params_file_lists_every_key():
    assert (
        flatten_keys(read_yaml(ROOT / "params.yaml")).keys()
        == flatten_keys(Params().model_dump()).keys()
    )


def test_every_key_is_declared_by_a_stage_and_documented():
    stages = yaml.safe_load((ROOT / "dvc.yaml").read_text())["stages"].values()
    non_plot_stages = [stage for stage in stages if "stages.plot" not in stage.get("cmd", "")]
    declared = {key for stage in non_plot_stages for key in stage.get("params", [])}
    assert {key for key in declared if "." not in key} | {"plot"} == set(Params.model_fields)
    manual = "".join(
        (ROOT / f"docs/{page}.md").read_text() for page in ("params", "models", "scale")
    )
    keys = [key for key in flatten_keys(Params().model_dump()) if not key.endswith(".enabled")]
    assert [key for key in keys if f"`{key}`" not in manual] == []


def test_manual_lists_the_keys_that_dvc_requires():
    pipeline = (ROOT / "dvc.yaml").read_text()
    stages = [stage.get("do", stage) for stage in yaml.safe_load(pipeline)["stages"].values()]
    required = {key.replace("${key}", "NAME") for stage in stages for key in stage["params"]}
    required |= set(re.findall(r"\$\{(data\.\w+)\}", pipeline))
    introduction = (ROOT / "docs/params.md").read_text().partition("\n## ")[0]
    documented = set(re.findall(r"`(\w+\.[\w.]+)`", introduction)) - {"params.yaml", "dvc.yaml"}
    assert documented == {key for key in required if "." in key}


@pytest.mark.parametrize("name", ["no", "2024", "on", "1e3", "007"])
def test_yaml_implicit_typing_is_disabled(tmp_path, name):
    params = load_params_text(
        tmp_path, f"data: {{name: {name}}}\ntrain: {{lr: 1e-05, weight_decay: 5e-4}}"
    )
    assert (params.data.name, params.train.lr, params.train.weight_decay) == (name, 1e-5, 5e-4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("model: {layers: 0}", "model.layers is '0', but it should be greater than or equal to 1"),
        ("model: {layers: three}", "model.layers is 'three', but it should be a valid integer"),
        ("model: {layers: true}", "model.layers is 'true'"),
        ("model: {layers: 2.5}", "model.layers is '2.5'"),
        ("model: {layer: 3}", r"model.layer is not a known key. Did you mean layers\?"),
        ("baselines: {mlp: {hiden: 3}}", "baselines.mlp.hiden .* Did you mean hidden"),
        ("modle: {layers: 3}", "modle is not a known key. Did you mean model"),
        ("model: {name: GCN}", "model.name: there is no model 'GCN'. Did you mean gcn"),
        ("model: gcn", "model is 'gcn', but it should be a section"),
        ("train: {lr: nan}", "train.lr"),
        ("split: {val: 0.5, test: 0.5}", "split.val and split.test"),
        ("model: {layers: [", "not valid YAML"),
        ("ablate: {grid: {model.layer: [2]}}", "model.layer is not .* Did you mean model.layers"),
        ("ablate: {grid: {model: {layers: 3}}}", "model.layers needs a list"),
        ("ablate: {grid: {model: {layers: [2, 0]}}}", "model.layers cannot be '0'"),
        ("ablate: {grid: {split.val: [0.1]}}", "not a model or train key"),
        ("compare: {models: [gcn, h2gnc]}", "compare.models: .* Did you mean h2gcn"),
    ],
)
def test_invalid_setting_error_names_its_key(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        load_params_text(tmp_path, text)
