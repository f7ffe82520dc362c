"""How optimistic a search leader's validation score is: `python -m benchmarks.selection_bias`.

Each block model has as few training and validation nodes as Texas, and many more test nodes.
"""

import contextlib
import io
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from nodewise.config.data import Synthetic
from nodewise.config.schema import Params
from nodewise.data.dataset import PRIMARY_SPLIT, TEST, TRAIN, VAL, Dataset
from nodewise.data.members import Member
from nodewise.ensemble.combining import combine_members
from nodewise.io.synthetic import generate_block_model
from nodewise.pipeline.featurize import featurize_graph
from nodewise.pipeline.preprocess import preprocess_dataset
from nodewise.tuning.compare import compare_models, pool_selections

GRAPH_COUNT = 24
HOMOPHILIES = (0.1, 0.4, 0.7)
NODE_COUNTS = {TRAIN: 87, VAL: 59, TEST: 654}
MODELS = ["sage", "sgc", "logreg"]


def score_outputs(dataset: Dataset, outputs: np.ndarray) -> list[float]:
    """The validation score and the test score."""
    subsets = (dataset.get_labels(subset, PRIMARY_SPLIT) for subset in (VAL, TEST))
    return [
        dataset.task.metric.compute(each.values, outputs[each.node_indices]) for each in subsets
    ]


def simulate_graph(seed: int, store_directory: Path) -> dict[str, list[float]]:
    """The result of `score_outputs` for each row of the table."""
    splits = np.repeat(np.int8(list(NODE_COUNTS)), list(NODE_COUNTS.values()))[None]
    shape = {"nodes": splits.size, "degree": 5, "classes": 5, "features": 32, "signal": 2}
    settings = Synthetic(**shape, homophily=HOMOPHILIES[seed % len(HOMOPHILIES)], seed=seed)
    params = Params(runs={"count": 1}, compare={"models": MODELS})
    raw_dataset = replace(generate_block_model(settings), splits=splits)
    dataset, columns = preprocess_dataset(raw_dataset, params.preprocess, params.split)
    features = featurize_graph(dataset.graph, columns, params.preprocess)

    scores: dict[str, list[float]] = {}
    candidates: list[Member] = []
    for trial_count, member_row, ensemble_row in (
        (1, "an untuned member", "the ensemble of untuned members"),
        (params.compare.trials, "a leader", "the ensemble with the leaders too"),
    ):
        search_params = params.with_values({"compare.trials": trial_count})
        with contextlib.redirect_stdout(io.StringIO()):
            entries = compare_models(dataset, features, search_params, store_directory)
        members = [
            pool_selections(dataset, f"{entry.name} {trial_count}", [selection])
            for entry in entries
            for selection in entry.selections.values()
        ]
        member_scores = [score_outputs(dataset, each.outputs[PRIMARY_SPLIT]) for each in members]
        scores[member_row] = np.mean(member_scores, 0).tolist()
        candidates += members
        (outputs,) = combine_members(dataset, candidates, "ensemble").predictions.outputs
        scores[ensemble_row] = score_outputs(dataset, outputs)
    return scores


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        results = [simulate_graph(seed, Path(directory)) for seed in range(GRAPH_COUNT)]
    print("| | validation | test | validation minus test |")
    print("|---" * 4 + "|")
    for row in results[0]:
        val_scores, test_scores = np.transpose([result[row] for result in results])
        gaps = val_scores - test_scores
        print(
            f"| {row} | {val_scores.mean():.3f} | {test_scores.mean():.3f} | {gaps.mean():+.3f} ± "
            f"{gaps.std(ddof=1) / GRAPH_COUNT**0.5:.3f} |"
        )


if __name__ == "__main__":
    main()
