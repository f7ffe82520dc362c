"""Zachary's karate club, from networkx, with the split of the original experiment."""

from dataclasses import replace

import networkx as nx
import numpy as np

from nodewise.data.dataset import Dataset
from nodewise.io.arrays import build_numbered_dataset
from nodewise.io.spec import SourceSpec
from nodewise.tasks.classification import Classification

CLUBS = ["Mr. Hi", "Officer"]
TEST_NODES = [4, 6, 7, 11, 13, 14, 17, 22, 24, 28, 30]


def load_dataset(_: SourceSpec) -> Dataset:
    network = nx.karate_club_graph()
    adjacency = nx.to_scipy_sparse_array(network, format="coo")
    labels = np.array([CLUBS.index(name) for _, name in network.nodes(data="club")])
    is_test = np.isin(np.arange(len(network)), TEST_NODES)[None]
    edges = np.array(adjacency.coords)
    dataset = build_numbered_dataset(
        np.eye(len(network)), labels, edges, (~is_test, None, is_test), adjacency.data
    )
    # The original experiment adds self loops of weight 1 to the unscaled weights.
    return replace(dataset, task=Classification(tuple(CLUBS)), schema={"weight_unit": 1.0})
