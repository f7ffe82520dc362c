"""Compares nodewise with its rivals, as a Markdown table and totals."""

from collections.abc import Sequence
from statistics import mean
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.accuracy_suite.results import Results, Row

RIVALS = ("lightgbm", "autogluon")
METHODS = ("nodewise", *RIVALS)
LARGE_GRAPH_NODE_COUNT = 2000
METHOD_NOTE = (
    "{} (%) and times are means over a method's seeds, whose number is in parentheses. "
    "A difference is paired: it is the mean over the blanked nodes of the seeds that both methods "
    "ran, and its standard error is clustered by node, since several seeds can blank one node. "
    "The better rival is the one with the lower difference."
)
RowsBySeed = dict[int, Row]


class Score(NamedTuple):
    key: str  # in a result's row
    terms_key: str  # of the nodes' terms, whose mean it is
    plural_name: str


ACCURACY, R2 = Score("accuracy", "is_correct", "Accuracies"), Score("r2", "r2_terms", "R² scores")


class Difference(NamedTuple):
    """nodewise's score minus the rival's, in percentage points."""

    value: float
    standard_error: float
    rival: str


def compute_difference(
    runs: dict[str, RowsBySeed], rival: str, score: Score = ACCURACY
) -> Difference | None:
    """The paired difference on one graph, or None if the two methods share no seed."""
    seeds = sorted(runs["nodewise"].keys() & runs[rival].keys())
    if not seeds:
        return None
    differences = 100 * pd.concat(
        pd.Series(runs["nodewise"][seed][score.terms_key])
        - pd.Series(runs[rival][seed][score.terms_key])
        for seed in seeds
    )
    if differences.hasnans:
        raise ValueError(f"nodewise and {rival} were scored on different nodes. Use --rerun.")
    residuals = (differences - differences.mean()).groupby(level=0).sum()
    standard_error = residuals.std() * np.sqrt(len(residuals)) / len(differences)
    return Difference(differences.mean(), standard_error, rival)


def format_report(results: Results, graphs: Sequence[str], score: Score = ACCURACY) -> str:
    header = ["graph", "nodes", *METHODS, "difference", "better rival"]
    header += ["90% coverage"] * (score == R2)
    header += [f"{method}, s" for method in METHODS]
    table = [header, ["---"] * len(header)]
    differences: dict[str, Difference] = {}
    timings: dict[str, tuple[int, float, float]] = {}
    for graph in graphs:
        runs: dict[str, RowsBySeed] = {method: {} for method in METHODS}
        for (name, seed, method), row in results.items():
            if name == graph:
                runs[method][seed], node_count = row, row["node_count"]
        if not any(runs.values()):
            continue
        score_cells, seconds = dict.fromkeys(METHODS, ""), {}
        for method, rows in runs.items():
            if rows:
                mean_score = mean(row[score.key] for row in rows.values())
                score_cells[method] = f"{100 * mean_score:.1f} ({len(rows)})"
                seconds[method] = mean(row["seconds"] for row in rows.values())
        difference_cells = ["", ""]
        if candidates := [
            each for rival in RIVALS if (each := compute_difference(runs, rival, score))
        ]:
            value, standard_error, rival = differences[graph] = min(candidates)
            difference_cells = [f"{value:+.1f} ± {standard_error:.1f}", rival]
        if score == R2:
            coverages = [row["coverage"] for row in runs["nodewise"].values()]
            difference_cells.append(f"{100 * mean(coverages):.1f}" if coverages else "")
        if seconds.keys() >= {"nodewise", "autogluon"}:
            timings[graph] = node_count, seconds["nodewise"], seconds["autogluon"]
        time_cells = [f"{seconds[method]:.1f}" if method in seconds else "" for method in METHODS]
        table.append(
            [graph, f"{node_count:,}", *score_cells.values(), *difference_cells, *time_cells]
        )
    paragraphs = [
        "\n".join(f"| {' | '.join(cells)} |" for cells in table),
        METHOD_NOTE.format(score.plural_name),
    ]
    if differences:
        paragraphs.append(_format_score_totals(differences))
    if timings:
        paragraphs.append(_format_time_totals(timings))
    return "\n\n".join(paragraphs)


def _format_score_totals(differences: dict[str, Difference]) -> str:
    values, standard_errors, _ = zip(*differences.values(), strict=True)
    worse = [graph for graph, each in differences.items() if each.value < -each.standard_error]
    return (
        f"Mean difference to the better rival (graphs: {len(values)}): {mean(values):+.2f} ± "
        f"{np.linalg.norm(standard_errors) / len(values):.2f} points. "
        f"More than one standard error below it: {', '.join(worse) or 'none'}."
    )


def _format_time_totals(timings: dict[str, tuple[int, float, float]]) -> str:
    """`timings` has each graph's node count, and the seconds of nodewise and of AutoGluon."""
    _, own_total, rival_total = np.sum(list(timings.values()), axis=0)
    slower = [
        graph
        for graph, (node_count, own_seconds, rival_seconds) in timings.items()
        if node_count > LARGE_GRAPH_NODE_COUNT and own_seconds > rival_seconds
    ]
    return (
        f"Total time (graphs: {len(timings)}): nodewise {own_total:.0f} s, AutoGluon "
        f"{rival_total:.0f} s, ratio {own_total / rival_total:.2f}. Above "
        f"{LARGE_GRAPH_NODE_COUNT:,} nodes and slower than AutoGluon: "
        f"{', '.join(slower) or 'none'}."
    )
