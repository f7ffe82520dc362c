"""Public graphs as plain tables, read with pandas from the directory NODEWISE_MIRROR.

A node table has the columns `id`, `label` and the features. An edge table has `source`, `target`
and optionally `weight`, with the published direction and repeats.
"""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

Tables = tuple[pd.DataFrame, pd.DataFrame]
ENDPOINTS = ["source", "target"]
GML_NODE = re.compile(r'\bid (\d+)\s+label "[^"]*"\s+(?:value|groundTruth) (\d+)')
GML_EDGE = re.compile(r"\bsource (\d+)\s+target (\d+)")


def _read_gml(path: Path) -> Tables:
    """The ids and classes only. networkx would reorder the endpoints of undirected edges."""
    text = path.read_text()
    nodes = pd.DataFrame(GML_NODE.findall(text), columns=["id", "label"])
    return nodes, pd.DataFrame(GML_EDGE.findall(text), columns=ENDPOINTS)


def _read_edges(path: Path, header: int | None = 0, separator: str = ",") -> pd.DataFrame:
    edges = pd.read_csv(path, header=header, sep=separator, usecols=[0, 1])
    return edges.set_axis(ENDPOINTS, axis=1)


def _read_polbooks(root: Path) -> Tables:
    directory = root / "files/polbooks_gephi"
    nodes = pd.read_csv(directory / "political-books-nodes.csv", usecols=[0, 2])
    edges = _read_edges(directory / "political-books-edges.csv")
    return nodes.set_axis(["id", "label"], axis=1), edges


def _read_lastfm_asia(root: Path) -> Tables:
    directory = root / "files/lastfm_asia"
    nodes = pd.read_csv(directory / "target.csv").rename(columns={"target": "label"})
    return nodes, _read_edges(directory / "edges.csv")


def _read_linqs_cora(root: Path) -> Tables:
    directory = root / "files/linqs_cora"
    names = ["id", *(f"word_{index}" for index in range(1433)), "label"]
    nodes = pd.read_csv(directory / "cora.content", sep="\t", names=names)
    return nodes, _read_edges(directory / "cora.cites", None, "\t")


def _read_toloker_graph(root: Path) -> Tables:
    directory = root / "files/toloker_graph"
    nodes = pd.read_csv(directory / "nodes.tsv", sep="\t").rename(columns={"banned": "label"})
    return nodes, _read_edges(directory / "edges.tsv", separator="\t")


def _read_openflights(root: Path) -> Tables:
    """The label is the daylight saving rule. Routes to unlisted airports are dropped."""

    def read_columns(file_name: str, names: dict[int, str]) -> pd.DataFrame:
        path = root / "files/openflights" / file_name
        table = pd.read_csv(path, header=None, usecols=list(names), dtype=str, na_values="\\N")
        return table.rename(columns=names)

    names = {0: "id", 6: "latitude", 7: "longitude", 8: "altitude", 10: "label"}
    nodes = read_columns("airports.dat", names)
    edges = read_columns("routes.dat", {3: "source", 5: "target"})
    return nodes, edges[edges.isin(set(nodes["id"])).all(axis=1)]


def _read_autograph_e(root: Path) -> Tables:
    directory = root / "files/autograph_e"
    parts = [pd.read_csv(directory / f"{part}_label.tsv", sep="\t") for part in ("train", "test")]
    nodes = pd.concat(parts).rename(columns={"node_index": "id"}).sort_values("id")
    edges = pd.read_csv(directory / "edge.tsv", sep="\t")
    return nodes, edges.set_axis([*ENDPOINTS, "weight"], axis=1)


def _read_facebook_pages(root: Path) -> Tables:
    directory = root / "files/facebook_pages"
    nodes = pd.read_csv(directory / "facebook_target.csv", keep_default_na=False)
    nodes = nodes.drop(columns="facebook_id").rename(columns={"page_type": "label"})
    return nodes, _read_edges(directory / "facebook_edges.csv")


def _read_airports(root: Path) -> Tables:
    directory = root / "pyg/Airports/usa/raw"
    nodes = pd.read_csv(directory / "labels-usa-airports.txt", sep=" ")
    edges = _read_edges(directory / "usa-airports.edgelist", None, " ")
    return nodes.rename(columns={"node": "id"}), edges


def _read_county_column(column: str, root: Path) -> Tables:
    directory = root / "files/us_county"
    nodes = pd.read_csv(directory / "counties.csv").rename(columns={"fips": "id"})
    nodes["label"] = nodes.pop(column)
    return nodes, _read_edges(directory / "borders.csv")


def _read_us_county(root: Path) -> Tables:
    """The label is the quartile of `median_income`."""
    nodes, edges = _read_county_column("median_income", root)
    return nodes.assign(label=pd.qcut(nodes["label"], 4, labels=["q1", "q2", "q3", "q4"])), edges


def _read_bitcoin_otc(root: Path) -> Tables:
    """The edges' ratings, from which the labels were derived, are left out."""
    directory = root / "files/bitcoin_otc"
    edges = _read_edges(directory / "otc_network.csv", None)
    labels = pd.read_csv(directory / "otc_gt.csv", names=["id", "label"])
    labels["label"] = labels["label"].map({1: "fair", -1: "fraudulent"})
    nodes = pd.DataFrame({"id": np.union1d(edges.to_numpy(), labels["id"])})
    return nodes.merge(labels, how="left"), edges


DESIGN_GRAPHS: dict[str, Callable[[Path], Tables]] = {
    "adjnoun": lambda root: _read_gml(root / "files/adjnoun/adjnoun.gml"),
    "polbooks": _read_polbooks,
    "lastfm_asia": _read_lastfm_asia,
    "linqs_cora": _read_linqs_cora,
    "toloker_graph": _read_toloker_graph,
    "openflights": _read_openflights,
}
HELD_OUT_GRAPHS: dict[str, Callable[[Path], Tables]] = {
    "football": lambda root: _read_gml(root / "files/football/football.gml"),
    "polblogs": lambda root: _read_gml(root / "files/polblogs/polblogs.gml"),
    "autograph_e": _read_autograph_e,
    "facebook_pages": _read_facebook_pages,
    "airports": _read_airports,
    "us_county": _read_us_county,
    "bitcoin_otc": _read_bitcoin_otc,
}
COUNTY_COLUMNS = ["vote_margin", "median_income"]
COUNTY_COLUMNS += [
    f"{name}_rate" for name in ("migration", "birth", "death", "bachelor", "unemployment")
]
# The label is one numeric column, and the other columns are the features.
REGRESSION_GRAPHS: dict[str, Callable[[Path], Tables]] = {
    f"us_county.{column}": partial(_read_county_column, column) for column in COUNTY_COLUMNS
}
GRAPH_READERS = DESIGN_GRAPHS | HELD_OUT_GRAPHS | REGRESSION_GRAPHS
