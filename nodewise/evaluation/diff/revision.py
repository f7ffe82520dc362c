"""The results of a commit, an experiment or the workspace."""

from dataclasses import dataclass
from typing import Any, Self

from nodewise.config.keys import flatten_keys
from nodewise.data.dataset import Dataset
from nodewise.data.predictions import Predictions
from nodewise.evaluation.diff.outputs import ENSEMBLE, MODEL, RevisionOutputs
from nodewise.evaluation.scoring import average_columns, score_runs

WORKSPACE = "workspace"
MODEL_STAGES = ("download", "preprocess", "featurize", "train")  # which determine its scores
ENSEMBLE_STAGES = ("members", "compare", "ensemble")  # which, with those, determine the ensemble's
DECIMAL_COUNTS = range(2, 9)  # the valid values of `evaluate.decimals`


@dataclass(frozen=True)
class Revision:
    name: str
    params: dict[str, Any]  # by dotted key
    scores: dict[str, dict[str, Any]]  # the sections MODEL and ENSEMBLE, if any, of summary.json
    counts: dict[str, Any]  # metrics/data.json, by dotted key
    unapplied_keys: list[str]  # of the params that changed after the results were computed
    raw_data_hashes: str  # of the download stage's outputs, from dvc.lock
    outputs: RevisionOutputs | None
    is_stale: bool = False  # known for the workspace only

    @classmethod
    def from_files(
        cls,
        name: str,
        params: dict[str, Any],
        lock: dict[str, Any],
        summary: dict[str, Any],
        counts: dict[str, Any],
        outputs: RevisionOutputs | None,
    ) -> Self:
        """Combine the parsed files of one revision.

        Args:
            name: A Git revision, an experiment name or WORKSPACE.
            params: params.yaml.
            lock: dvc.lock.
            summary: metrics/summary.json.
            counts: metrics/data.json.
            outputs: The data set and the predictions, or None if they are unavailable.
        """
        params = flatten_keys(params)
        locked_params: dict[str, Any] = {}
        scores = {key: summary[key] for key in (ENSEMBLE, MODEL) if key in summary}
        stage_names = MODEL_STAGES + ENSEMBLE_STAGES * (ENSEMBLE in scores)
        stages = [lock["stages"].get(stage, {}) for stage in stage_names]
        for stage in stages:
            locked_params |= flatten_keys(stage.get("params", {}).get("params.yaml", {}))
        unapplied_keys = [key for key, value in locked_params.items() if params.get(key) != value]
        if outputs and not all(
            _matches_scores(outputs.dataset, outputs.methods[key], scores[key]) for key in scores
        ):
            outputs = None  # they belong to another revision: `git checkout` does not replace them
        hashes = " ".join(output.get("md5", "") for output in stages[0].get("outs", []))
        return cls(name, params, scores, flatten_keys(counts), unapplied_keys, hashes, outputs)

    def describe_problem(self) -> str:
        """Why the revision cannot be used for an interval, with the remedy. Empty if it can."""
        is_workspace = self.name == WORKSPACE
        if self.unapplied_keys:
            return (
                f"Its results are older than its `{self.unapplied_keys[0]}`. Run `dvc repro`"
                f"{'' if is_workspace else ' there, and commit'}."
            )
        if self.outputs:
            return "Its results are older than its code or data. Run `dvc repro`." * self.is_stale
        if is_workspace:
            return "Its outputs are missing. Run `dvc pull` or `dvc repro`."
        return (
            "Its outputs are missing. Run `dvc fetch --all-commits` (`dvc exp pull` for an "
            "experiment), or check it out and run `dvc repro`."
        )


def _matches_scores(dataset: Dataset, predictions: Predictions, scores: dict[str, Any]) -> bool:
    """Whether `predictions` reproduce the first metric and the loss in `scores`, after rounding."""
    task = dataset.task
    if predictions.outputs[0].shape != (len(dataset), task.output_width):
        return False
    if max(run.split for run in predictions.runs) >= len(dataset.splits):
        return False
    rows, keys = score_runs(dataset, predictions), (task.metrics[0].name, task.loss_key)
    means = average_columns(rows, keys)
    return any(
        all(_equals_rounded(mean, scores.get(key), decimals) for key, mean in means.items())
        for decimals in DECIMAL_COUNTS
    )


def _equals_rounded(value: float | None, stored_value: float | None, decimals: int) -> bool:
    if value is None or stored_value is None:
        return value is stored_value
    return abs(round(value, decimals) - stored_value) < 1e-9
