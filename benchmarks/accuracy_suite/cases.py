"""A case is one graph with the labels that one seed blanks, as files in a directory."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.accuracy_suite.public_graphs import Tables

BLANK_FRACTION = 0.3


def write_case(tables: Tables, seed: int, directory: Path, **flags: str) -> None:
    """Blank `BLANK_FRACTION` of the known labels, uniformly at random, and write four files.

    nodes.csv and edges.csv are the methods' input, options.json has the flags of `nodewise add`
    that read them and any further `flags`, and truth.csv has the `id` and `label` of the blanked
    nodes.
    """
    nodes, edges = tables
    labels = nodes["label"].astype("string")
    known_indices = np.flatnonzero(labels.notna())
    blank_count = round(BLANK_FRACTION * len(known_indices))
    is_blanked = np.zeros(len(nodes), bool)
    is_blanked[np.random.default_rng(seed).choice(known_indices, blank_count, replace=False)] = True

    directory.mkdir(parents=True, exist_ok=True)
    nodes.assign(label=labels.mask(is_blanked)).to_csv(directory / "nodes.csv", index=False)
    edges.to_csv(directory / "edges.csv", index=False)
    nodes.loc[is_blanked, ["id", "label"]].to_csv(directory / "truth.csv", index=False)
    options = {name: name for name in ("id", "label", *edges.columns)}
    (directory / "options.json").write_text(json.dumps(options | flags) + "\n")


def read_table(path: Path) -> pd.DataFrame:
    """Read ids and classes as strings. Only an empty cell is missing."""
    types = dict.fromkeys(("id", "label", "predicted", "source", "target"), str)
    return pd.read_csv(path, dtype=types, keep_default_na=False, na_values=[""])
