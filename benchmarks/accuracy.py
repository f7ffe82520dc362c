"""The default pipeline beside LightGBM and AutoGluon: `python -m benchmarks.accuracy [GRAPH...]`.

For each graph and seed, 30% of the known labels are blanked, predicted and scored. The rivals get
every remaining label and hand-built graph features. NODEWISE_MIRROR must name a directory with the
published files, in the layout that accuracy_suite/public_graphs.py reads. The group `regression`
has numeric labels. It runs only if it is named, and gets its own table.

AutoGluon pins other versions of pandas and scikit-learn, so it needs its own environment:

    python -m venv ../autogluon
    ../autogluon/bin/pip install 'autogluon.tabular[lightgbm,xgboost,catboost]==1.6.3'
    python -m benchmarks.accuracy --autogluon-python ../autogluon/bin/python
"""

import argparse
import itertools
import os
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.accuracy_suite import methods
from benchmarks.accuracy_suite.cases import read_table, write_case
from benchmarks.accuracy_suite.public_graphs import (
    DESIGN_GRAPHS,
    GRAPH_READERS,
    HELD_OUT_GRAPHS,
    REGRESSION_GRAPHS,
)
from benchmarks.accuracy_suite.report import ACCURACY, METHODS, R2, format_report
from benchmarks.accuracy_suite.results import (
    append_result,
    read_results,
    score_numbers,
    score_predictions,
)

GRAPH_GROUPS = {
    "design": DESIGN_GRAPHS,
    "held-out": HELD_OUT_GRAPHS,
    "regression": REGRESSION_GRAPHS,
}
DEFAULT_GROUPS = ("design", "held-out")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add_argument, split_names = parser.add_argument, partial(str.split, sep=",")
    add_argument("graphs", nargs="*", help=", ".join([*GRAPH_GROUPS, *GRAPH_READERS]))
    add_argument("--seeds", type=int, default=3, help="number of seeds; 0 only prints the table")
    add_argument("--methods", type=split_names, default=METHODS, help=",".join(METHODS))
    add_argument("--rerun", type=split_names, default=(), help="methods whose rows are replaced")
    add_argument("--results", type=Path, default="build/accuracy.jsonl", help="JSON lines")
    add_argument("--cases", type=Path, help="directory in which to keep each case's tables")
    add_argument("--autogluon-python", default="", help="interpreter of AutoGluon's environment")
    arguments = parser.parse_args()

    groups = (GRAPH_GROUPS.get(name, [name]) for name in arguments.graphs or DEFAULT_GROUPS)
    arguments.graphs = list(dict.fromkeys(itertools.chain(*groups)))
    unknown_names = {*arguments.graphs} - {*GRAPH_READERS}
    unknown_names |= {*arguments.methods, *arguments.rerun} - {*METHODS}
    if unknown_names:
        parser.error(f"unknown graphs or methods: {', '.join(sorted(unknown_names))}")
    finished = read_results(arguments.results)
    arguments.jobs = [
        job
        for job in itertools.product(arguments.graphs, range(arguments.seeds), arguments.methods)
        if job not in finished or job[2] in arguments.rerun
    ]
    if arguments.jobs and not Path(os.environ.get("NODEWISE_MIRROR", ""), "files").is_dir():
        parser.error("NODEWISE_MIRROR must name a directory that contains files/")
    needs_autogluon = any(method == "autogluon" for _, _, method in arguments.jobs)
    if needs_autogluon and not shutil.which(arguments.autogluon_python):
        parser.error("the method autogluon needs --autogluon-python, the path of an interpreter")
    return arguments


def run_job(graph: str, seed: int, method: str, arguments: argparse.Namespace) -> None:
    """Write the case, run the method on it, and append its scores to the results file."""
    rivals = {
        "lightgbm": methods.predict_with_lightgbm,
        "autogluon": partial(methods.predict_with_autogluon, arguments.autogluon_python),
    }
    is_numeric = graph in REGRESSION_GRAPHS
    score, compute_scores = (R2, score_numbers) if is_numeric else (ACCURACY, score_predictions)
    tables = GRAPH_READERS[graph](Path(os.environ["NODEWISE_MIRROR"]))
    with tempfile.TemporaryDirectory() as temporary_directory:
        case_directory = Path(arguments.cases or temporary_directory, f"{graph}-{seed}")
        write_case(tables, seed, case_directory, **{"task": "regression"} if is_numeric else {})
        if method == "nodewise":
            output = methods.run_nodewise(case_directory)
        else:
            output = methods.run_rival(case_directory, rivals[method], is_numeric)
        truth = read_table(case_directory / "truth.csv").set_index("id")["label"]
    row = {"graph": graph, "seed": seed, "method": method, "node_count": len(tables[0])}
    row |= output.details | compute_scores(truth, output.predicted, output.uncertainty)
    append_result(arguments.results, row)
    print(
        f"{graph}, seed {seed}, {method}: {score.key} {row[score.key]:.4f}, "
        f"{row['seconds']:.1f} s, {row['cpu_seconds']:.1f} CPU s",
        file=sys.stderr,
    )


def main() -> None:
    arguments = parse_arguments()
    for job in arguments.jobs:
        run_job(*job, arguments)
    results, reports = read_results(arguments.results), []
    for score, is_numeric in ((ACCURACY, False), (R2, True)):
        if graphs := [
            each for each in arguments.graphs if (each in REGRESSION_GRAPHS) == is_numeric
        ]:
            reports.append(format_report(results, graphs, score))
    print(*reports, sep="\n\n")


if __name__ == "__main__":
    main()
