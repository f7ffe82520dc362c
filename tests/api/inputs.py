"""Sources and settings for the tests of the API."""

import io

import numpy as np
import pandas as pd
import torch
from torch_geometric.data import Data

from nodewise.data.matrices import as_csr
from tests.tables import EDGES, NODES

MODEL_ONLY = {"ensemble.members": ["model"]}
ONE_RUN = {**MODEL_ONLY, "runs.count": 1, "train": {"max_epochs": 20}}


def read_frames():
    nodes = pd.read_csv(io.StringIO(NODES), parse_dates=["joined"], keep_default_na=False)
    return nodes, pd.read_csv(io.StringIO(EDGES))


def convert_to_pyg(raw_dataset):
    graph = raw_dataset.graph
    symmetric_adjacency = as_csr(graph.adjacency.maximum(graph.adjacency.T)).tocoo()
    return Data(
        x=torch.tensor(graph.vectors),
        y=torch.tensor(raw_dataset.labels),
        edge_index=torch.tensor(np.array(symmetric_adjacency.coords)).long(),
        edge_weight=torch.tensor(symmetric_adjacency.data),
    )
