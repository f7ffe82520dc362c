"""Converts artifacts and params.yaml to the current format. No other module reads older ones."""

import re
from copy import deepcopy
from pathlib import Path
from typing import Any

from nodewise.config.ensemble import MODEL
from nodewise.config.keys import flatten_keys
from nodewise.config.schema import Params
from nodewise.data import artifacts
from nodewise.data.artifacts import Migration, nest_content, unnest_content
from nodewise.data.digests import digest_id_pairs, digest_texts
from nodewise.data.matrices import unpack_matrix

Content = dict[str, Any]
FORMAT_1_FIRST_YEAR = 1977  # a two-digit year was one of the 100 years from this one
FORMAT_1_WALKS = "walks/model.safetensors"  # in a project's data/, and not inside the model
# Outputs of the first release that predictions.csv replaces.
OBSOLETE_OUTPUTS = (
    Path("data/results/baseline_predictions.csv"),
    Path("data/results/best_predictions.csv"),
)


def load_artifact(path: Path, kind: str) -> Content:
    """Like `artifacts.load`, for a file that any release may have written."""
    content = artifacts.load(path, kind, MIGRATIONS.get(kind))
    if (
        kind == "model"
        and "walks" not in content
        and content["run_predictors/params"]["model"]["walk_features"]
    ):
        walks_path = path.parent.parent / FORMAT_1_WALKS
        if walks_path.is_file():
            content["walks"] = unpack_matrix(load_artifact(walks_path, "matrix"))
    return content


def plan_params_migration(params: Content) -> Content:
    """The values to set, by dotted key, in a params.yaml of any release whose content is `params`.

    Every released key is still valid, so these are the defaults of the missing keys.
    """
    present_keys = {
        key.rsplit(".", depth)[0]  # the key, and each section that contains it
        for key in flatten_keys(params)
        for depth in range(key.count(".") + 1)
    }
    defaults = flatten_keys(Params().model_dump())
    return {key: value for key, value in defaults.items() if key not in present_keys}


def _migrate_model_from_1(content: Content) -> Content:
    """Format 1 has only networks and hop_trees, with one scaling for all runs."""
    classes, schema = content["classes"], _migrate_schema_from_1(content["schema"])
    if "roles" not in schema and not content["params"]["model"]["walk_features"]:
        schema["feature_count"] = 0 if "edge_digests" in schema else len(content["centre"])
    weights = {}
    for stored_key, array in content.items():
        run_index, _, key = stored_key.partition("/")
        if key:
            weights[f"{run_index}/{_rename_weight_from_1(key, content['params']['model'])}"] = array
    if content["params"]["model"]["name"] == "hop_trees":
        weights = {
            key.replace("_extra_state", "booster"): array
            for key, array in weights.items()
            if key.endswith("_extra_state")
        }
    for index in range(len(content["runs"])):
        weights |= {f"{index}/scaling.{key}": content[key] for key in ("centre", "spread")}
    return {
        "params": content["params"],
        "task": _describe_classification(classes),
        "schema": schema,
        "nodes_digest": content["nodes_digest"],
        "runs": content["runs"],
        "calibration.inverse_temperature": content["sharpness"],
        "calibration.true_class_probabilities": content["of_truth"],
        "predictor_tasks": [
            _describe_classification([classes[index] for index in known])
            for known in content["known_classes"]
        ],
        **weights,
    }


def _migrate_model_from_2(content: Content) -> Content:
    """Format 2 has one model, which predicts with the mean of its runs on split 0."""
    tasks, runs = content["predictor_tasks"], content["runs"]

    def pack_runs(indices: list[int]) -> Content:
        packed = {"params": content["params"], "predictor_tasks": [tasks[i] for i in indices]}
        for new_index, index in enumerate(indices):
            packed |= nest_content(str(new_index), unnest_content(str(index), content))
        return packed

    calibration = {
        key.replace(".", "/", 1): value
        for key, value in content.items()
        if key.startswith("calibration.")
    }
    kept_keys = content.keys() & {"task", "schema", "nodes_digest", "runs", "walks"}
    return {
        **{key: content[key] for key in sorted(kept_keys)},
        "member_names": [MODEL],
        **nest_content("main", {"weights": {MODEL: 1.0}, "scales": {MODEL: 1.0}, **calibration}),
        **nest_content(
            f"members/{MODEL}", pack_runs([i for i, run in enumerate(runs) if not run[1]])
        ),
        **nest_content("run_predictors", pack_runs(list(range(len(runs))))),
    }


def _rename_weight_from_1(key: str, model: Content) -> str:
    """The current name of a network's weight `key`. `model` is the `model` section of params."""
    name, layer_count = model["name"], model["layers"]
    renames = {"inner": "module", "last": "output_layer"}
    if name in ("gcn", "sage", "gat"):
        # `parts` lists the convolutions, then the root weights if there are any, then the norms.
        layers = [f"layers.{index}" for index in range(layer_count)]
        parts = layers if name == "gat" else [f"{layer}.linear" for layer in layers]
        if name == "sage" or model[name]["skip"]:
            parts = parts + [f"{layer}.root" for layer in layers]
        parts = parts + [f"norms.{index}" for index in range(layer_count)]
        renames = {f"parts.{index}": part for index, part in enumerate(parts)}
        renames["last"] = "linear_head"
        key = re.sub(r"of_(source|target)$", r"\1_attention", key.replace(".project.", ".linear."))
    elif name == "gcnii":
        renames |= {"first": "input_layer", "weights": "layer_weights"}
    else:
        renames |= {f"rest.{index}": f"layers.{index + 1}" for index in range(layer_count)} | {
            "first": "layers.0",
            "parts": "layers",
            "maps": "projections",
            "embed": "input_layer",
            "classify": "output_layer",
            "embeds.0": "feature_embedding",
            "embeds.1": "adjacency_embedding",
            "mix": "mixing_layer",
        }
    for old_prefix, new_prefix in renames.items():
        if f"{key}.".startswith(f"{old_prefix}."):
            return new_prefix + key.removeprefix(old_prefix)
    return key


def _describe_classification(class_names: list[str], metric_name: str = "accuracy") -> Content:
    return {"name": "classification", "output_names": class_names, "metric_name": metric_name}


def _migrate_schema_from_1(schema: Content) -> Content:
    """Format 1 has row values in clear text, weights in the file's unit, and no node sample."""
    schema = deepcopy(schema) | {"weight_unit": 1.0, "node_digests": [], "edge_count": 0}
    if "some_edges" in schema:
        schema["edge_digests"] = digest_id_pairs(schema.pop("some_edges"))
    if "features" in schema:
        schema["features"] = digest_texts(schema["features"])
    if "columns" in schema:  # it has no vector columns, and matches `missing` by spelling alone
        schema |= {"vectors": {}, "missing_by_value": False}
    for column in schema.get("columns", {}).values():
        column["first_year"] = FORMAT_1_FIRST_YEAR
        if "seen" in column:
            column["seen"] = sorted(digest_texts(column["seen"]))
        for key in column["encoder"].keys() & {"categories", "terms"}:
            column["encoder"][key] = digest_texts(column["encoder"][key])
    return schema


def _migrate_nodes_from_1(content: Content) -> Content:
    return {key: content[key] for key in ("name", "ids", "labels", "splits")} | {
        "task": _describe_classification(content["classes"], content["metric"]),
        "is_public": content["public"],
        "flags": content["doubts"],
    }


MIGRATIONS: dict[str, dict[int, Migration]] = {  # by kind, and by the version that each converts
    "model": {1: _migrate_model_from_1, 2: _migrate_model_from_2},
    "schema": {1: _migrate_schema_from_1},
    "nodes": {1: _migrate_nodes_from_1},
    "predictions": {1: lambda content: content | {"uses_edges": content["reads_edges"]}},
    "matrix": {1: lambda content: content | {"column_widths": {}}},
}
