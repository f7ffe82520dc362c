"""Rerun the recipes that have a `target` score, and rewrite their rows in docs/published.md.

`python -m benchmarks.recipes [NAME...]`. It calls the library as the stages do, so the scores are
those of `nodewise recipe NAME`, and the project's params and results stay as they are.
"""

import sys
import time
from pathlib import Path

from benchmarks.graphs import prepare_graph
from nodewise.config.recipes import list_recipe_names, read_recipe
from nodewise.data.predictions import plan_runs
from nodewise.estimators.baselines import make_baseline
from nodewise.evaluation.scoring import compute_mean, compute_std
from nodewise.pipeline.baselines import train_baseline
from nodewise.runtime.allocator import retain_freed_memory

PAGE = Path("docs/published.md")
HEADER = "| recipe | runs | ours | published | from | seconds |\n" + "|---" * 6 + "|\n"


def measure_recipe(name: str) -> str:
    recipe = read_recipe(name)
    params, start = recipe.params, time.perf_counter()
    data = prepare_graph(params.data.name, params)
    if params.baselines.random_walk.enabled:  # its time is that of the walks
        estimator = make_baseline("random_walk", params.baselines.random_walk)
        runs = plan_runs(params.runs, len(data.dataset.splits))
        predictions = train_baseline(estimator, *data, runs)
    else:
        start = time.perf_counter()
        predictions = data.train(params)
    seconds, scores = time.perf_counter() - start, data.list_test_scores(predictions)
    published = next(iter(recipe.reference.values()))
    return (
        f"| {name} | {len(scores)} | {compute_mean(scores):.4f} ± {compute_std(scores):.4f} | "
        f"{published} | {recipe.source * (published != 'none')} | {seconds:.1f} |\n"
    )


def main() -> None:
    retain_freed_memory()
    for name in sys.argv[1:] or [name for name in list_recipe_names() if read_recipe(name).target]:
        print(line := measure_recipe(name), end="", flush=True)
        before, rest = PAGE.read_text("utf-8").split(HEADER)
        table, blank, after = f"\n{rest}".partition("\n\n")
        others = [
            f"{old}\n" for old in table.splitlines() if old and not old.startswith(f"| {name} |")
        ]
        PAGE.write_text(
            before + HEADER + "".join(sorted([*others, line])) + blank[1:] + after, "utf-8"
        )


if __name__ == "__main__":
    main()
