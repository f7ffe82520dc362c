"""Exports a trained GCN as PyG layers."""

from functools import partial
from typing import Any

import torch
from torch import nn

from nodewise.errors import UserError
from nodewise.estimators import unpack_predictors
from nodewise.pipeline.saved_model import SavedModel


def export_to_pyg(saved_model: SavedModel, run_index: int) -> nn.ModuleList:
    """A `GCNConv` for each layer of the run at `run_index`, with a copy of its weights."""
    from torch_geometric.nn import GCNConv

    model, preprocess = saved_model.params.model, saved_model.params.preprocess
    has_extensions = model.gcn.skip or model.gcn.linear_head or model.gcn.norm != "none"
    if model.name != "gcn" or has_extensions or preprocess.normalization != "symmetric":
        raise UserError(
            "GCNConv layers can hold only a gcn with preprocess.normalization=symmetric, and "
            "without model.gcn.skip, model.gcn.norm or model.gcn.linear_head."
        )
    state = unpack_predictors(saved_model.run_predictors)[run_index].get_state()
    weight_unit, layers = saved_model.schema["weight_unit"], nn.ModuleList()
    for index in range(model.layers):
        prefix = f"layers.{index}.linear"
        weight = torch.tensor(state[f"{prefix}.weight"])
        bias = {"bias": torch.tensor(state[f"{prefix}.bias"])} if model.gcn.bias else {}
        layer = GCNConv(*weight.shape, add_self_loops=preprocess.self_loops, bias=model.gcn.bias)
        layer.load_state_dict({"lin.weight": weight.t(), **bias})
        if weight_unit != 1:
            hook = partial(_rescale_edge_weight, weight_unit)
            layer.register_forward_pre_hook(hook, with_kwargs=True)
        layers.append(layer)
    return layers


def _rescale_edge_weight(
    weight_unit: float, _layer: nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """A GCNConv hook that divides `edge_weight` by the training graph's weight unit."""
    arguments = dict(zip(("x", "edge_index", "edge_weight"), args, strict=False)) | kwargs
    if arguments.get("edge_weight") is not None:
        arguments["edge_weight"] = arguments["edge_weight"] / weight_unit
    return (), arguments
