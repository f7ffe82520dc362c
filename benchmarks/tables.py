"""From CSV files to a prepared graph, beside pandas: `python -m benchmarks.tables [NODES...]`."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from pyarrow import Table, csv

from benchmarks.project import Project

PANDAS = """
import time, pandas
start = time.perf_counter()
tables = [pandas.read_csv(name, dtype=str, engine="c") for name in ("nodes.csv", "edges.csv")]
print(time.perf_counter() - start)
"""


def write_tables(directory: Path, nodes: int) -> None:
    """Ten mixed columns beside the id and the label, and ten edges a node, in no order."""
    random = np.random.default_rng(0)
    ids = pd.Series(random.permutation(3 * nodes)[:nodes]).astype(str).radd("u")
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    words = pd.Series(["".join(word) for word in random.choice(letters, (5000, 6))])

    def choose(values: pd.Series, size: int = nodes) -> pd.Series:
        return values.take(random.integers(len(values), size=size)).reset_index(drop=True)

    columns = {
        "id": ids,
        "age": random.integers(18, 90, nodes),
        "spend": random.lognormal(4, 1, nodes).round(2),
        "score": np.where(random.random(nodes) < 0.1, np.nan, random.normal(size=nodes).round(4)),
        "visits": random.poisson(3, nodes),
        "active": random.random(nodes) < 0.5,
        "plan": choose(words[:4]),
        "country": choose(words[:60]),
        "city": choose(words[:900]),
        "joined": (np.datetime64("2015-01-01") + random.integers(4000, size=nodes)).astype(str),
        "about": choose(words) + " " + choose(words) + " " + choose(words) + " " + choose(words),
        "label": choose(words[:5]).where(random.random(nodes) < 0.8),
    }
    edges = {"source": choose(ids, 10 * nodes), "target": choose(ids, 10 * nodes)}
    for name, content in (("nodes", columns), ("edges", edges)):
        table = Table.from_pandas(pd.DataFrame(content))
        csv.write_csv(table, directory / f"{name}.csv", csv.WriteOptions(quoting_style="none"))


def main() -> None:
    print(
        "| nodes | pandas, s | add, s | download, s | preprocess, s | all over pandas | peak, GB |"
    )
    print("|---|---|---|---|---|---|---|")
    for nodes in map(int, sys.argv[1:] or (100_000, 1_000_000)):
        with tempfile.TemporaryDirectory() as directory:
            project = Project.create(Path(directory))
            write_tables(project.path, nodes)
            pandas = min(float(project.run("python", "-c", PANDAS)) for _ in range(2))
            files = "--nodes", "nodes.csv", "--edges", "edges.csv"
            steps = [project.measure("python", "-m", "nodewise", "add", "big", *files)]
            steps += [
                project.measure("python", "-m", f"stages.{s}") for s in ("download", "preprocess")
            ]
        seconds, peaks = zip(*steps, strict=True)
        cells = " | ".join(f"{value:.1f}" for value in (pandas, *seconds))
        print(
            f"| {nodes:,} | {cells} | {sum(seconds) / pandas:.1f}x | {max(peaks):.1f} |", flush=True
        )


if __name__ == "__main__":
    main()
